package uninstall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// lastLook is the time that a run gets, after its own is up, to say what holds the objects that remain.
const lastLook = 5 * time.Second

var errInterrupted = errors.New("interrupted; the same command carries on from here")

// conclude turns the ledger into the report.
func (r *run) conclude(ctx context.Context, err error) *Report {
	_, inHook := errors.AsType[hookFailure](err)
	timedOut := err != nil && !inHook && errors.Is(ctx.Err(), context.DeadlineExceeded)
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		err = errInterrupted
	}
	superseded := errors.Is(err, release.ErrReinstalled) || errors.Is(err, release.ErrTakenOver)

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLook)
	defer cancel()
	if r.begun && err != nil && !superseded {
		_ = r.lookWhenQuiet(ctx) // failing that, the report has what was last seen
	}
	if r.plan != nil {
		r.list(ctx, err == nil || (r.begun && !superseded))
		r.report.NotChecked = r.notChecked()
		r.report.blind = len(r.unread()) > 0 || (r.Strict && len(r.report.NotChecked) > 0)
	}
	if r.gcWait >= time.Second && r.ledger.collectorIdle() {
		r.report.warn("The garbage collector removed nothing while tidy waited. To find out why, run: " + r.doctorCommand().String())
	}

	switch {
	case (timedOut || errors.Is(err, errStuck)) && r.report.has(Remaining):
		err = nil
	case timedOut:
		err = fmt.Errorf("--timeout (%s) ran out before the result was proved; the same command carries on from here", r.Timeout)
	case errors.Is(err, release.ErrReinstalled):
		err = fmt.Errorf("stopped, because %w", err)
	case err != nil && r.begun && !r.spent && !inHook && !superseded && !errors.Is(err, errInterrupted):
		err = fmt.Errorf("%w; the same command carries on from here", err)
	}
	if r.task.Release == nil {
		return r.report.fail(err).close()
	}
	return r.report.of(r.task.Release.ReleaseID, err)
}

// list adds the ledger's objects. A run that stopped before it began lists only what it did, and why it stopped.
func (r *run) list(ctx context.Context, whole bool) {
	collateral := map[types.UID]plan.Ref{}
	for _, found := range r.plan.Collateral {
		for _, o := range found.Objects {
			if !r.task.AllowCollateral {
				collateral[o.UID] = found.Container.Ref
			}
		}
	}
	entries := slices.DeleteFunc(r.ledger.sorted(), func(e *entry) bool {
		_, inside := collateral[e.UID]
		return !whole && !e.gone && !inside
	})
	var holds map[*entry]hold
	if whole {
		holds = r.holds(ctx, entries)
	}
	for _, e := range entries {
		o := Object{
			APIVersion: e.APIVersion, Kind: e.Kind.Kind, Namespace: e.Namespace, Name: e.Name, UID: e.UID, Owner: e.owner,
			Reason: Reason(e.Reason), Detail: e.Detail,
		}
		if strings.HasPrefix(string(e.UID), foreseenPrefix) {
			o.UID = ""
		}
		if r.task.Release != nil {
			o.Release = r.task.Release.Name
		}
		switch hold, held := holds[e]; {
		case e.gone:
			credit := r.ledger.creditFor(e)
			o.Outcome, o.By, o.Detail = Removed, credit.by, credit.why
		case held:
			o.Outcome, o.Reason, o.Detail, o.Hint = Remaining, Reason(hold.Reason), hold.Detail, hold.hint
		case e.Going():
			o.Outcome = Planned
		default:
			o.Outcome = Kept
			r.explainKept(&o, e)
			if container, inside := collateral[e.UID]; inside && !whole {
				o.Detail, o.Hint = "would go with "+container.String(), ""
			}
		}
		r.report.Objects = append(r.report.Objects, o)
	}
}

// explainKept names the flag while a rerun can still take it, and kubectl once the proof has gone with the record.
func (r *run) explainKept(o *Object, e *entry) {
	switch {
	case e.Deleting() && e.Flag == "":
		o.Detail += "; someone has deleted it already"
	case e.Flag == "":
	case r.task.Mode == plan.Sweep || r.DryRun || !r.begun:
		o.Detail, o.Hint = e.Detail+"; "+e.Flag+" removes it", r.command.With(e.Flag).String()
	default:
		o.Detail, o.Hint = e.Detail+"; kept without "+e.Flag, r.kubectl("delete", e.Ref).String()
	}
}
