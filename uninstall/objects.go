package uninstall

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// listObjects adds the engine's outcomes to the report. Unless whole is set, the run stopped before it
// began, and lists only what it did and the collateral that made it refuse.
func (r *run) listObjects(ctx context.Context, whole bool) {
	outcomes := r.engine.Outcomes()
	atRisk := r.refusedCollateral()
	if whole {
		r.engine.Explain(ctx, outcomes)
	} else {
		outcomes = slices.DeleteFunc(outcomes, func(o engine.Outcome) bool { return !o.Gone && atRisk[o.UID] == nil })
	}
	finishing := r.finishingCommand(outcomes)
	var lost []string
	for _, outcome := range outcomes {
		o := Object{
			APIVersion: outcome.APIVersion, Kind: outcome.Kind.Kind, Namespace: outcome.Namespace, Name: outcome.Name,
			Owner: outcome.Owner, Release: r.release.Name, ReleaseNamespace: r.release.Namespace, Reason: Reason(outcome.Reason), Detail: outcome.Detail,
		}
		if !outcome.Placeholder() {
			o.UID = outcome.UID
		}
		switch {
		case outcome.Gone && outcome.Fate == plan.Kept:
			o.Outcome, o.By, o.Detail = Removed, Actor(outcome.By), "was to be kept, as it "+outcome.Detail+", but something else deleted it"
			if slices.Contains(worthAWarning, outcome.Reason) {
				lost = append(lost, outcome.Qualified())
			}
		case outcome.Gone:
			o.Outcome, o.By, o.Detail = Removed, Actor(outcome.By), outcome.Why
		case outcome.Remains != nil:
			o.Outcome, o.Reason, o.Detail = Remaining, Reason(outcome.Remains.Reason), outcome.Remains.Detail
			o.Hint = r.hintForRemaining(outcome, finishing).String()
		case outcome.Going():
			o.Outcome = Planned
		case !whole:
			o.Outcome, o.Detail = Kept, "would go with "+atRisk[outcome.UID].String()
		default:
			o.Outcome = Kept
			r.explainKept(&o, outcome)
		}
		r.report.Objects = append(r.report.Objects, o)
	}
	if len(lost) > 0 {
		r.report.warn(fmt.Sprintf("Tidy meant to keep %s, but a hook, a controller or someone else deleted that during the run.", plan.Enumerate(lost, 5)))
	}
}

// The loss of an object that was kept for one of these reasons may be news to its owner.
var worthAWarning = []plan.Reason{
	plan.ReasonReleased, plan.ReasonKeepPolicy, plan.ReasonOtherRelease, plan.ReasonOtherDeployer, plan.ReasonData, plan.ReasonInUse, plan.ReasonShared,
}

// refusedCollateral returns the CRD or Namespace that would take each object, unless the user allows that.
func (r *run) refusedCollateral() map[types.UID]*plan.Object {
	containers := map[types.UID]*plan.Object{}
	for _, found := range r.engine.Plan().Collateral {
		for _, o := range slices.Concat(found.Objects, found.Dependents) {
			if !r.engine.Task.AllowCollateral {
				containers[o.UID] = found.Container
			}
		}
	}
	return containers
}

// finishingCommand is the one command that finishes the whole job.
func (r *run) finishingCommand(outcomes []engine.Outcome) hint.Command {
	command := r.command
	for _, outcome := range outcomes {
		if outcome.Remains == nil {
			continue
		}
		for _, name := range outcome.Remains.StuckFinalizers {
			command = command.With("--remove-finalizer " + plan.Quote(name))
		}
		command = command.When(outcome.Remains.NeedsForce, "--force-pods").When(outcome.Fate == plan.Blocked, outcome.Flag)
	}
	return command
}

func (r *run) hintForRemaining(outcome engine.Outcome, finishing hint.Command) hint.Command {
	switch {
	case outcome.Remains.NeedsOtherUser:
		return r.kubectl("delete", outcome.Ref)
	case outcome.Remains.NeedsCollector:
		return r.doctorCommand()
	case r.engine.Phase().RecordPurged():
		return r.kubectl("describe", outcome.Ref)
	}
	return finishing
}

// explainKept names the flag while a rerun can still take it, and kubectl once the proof has gone with the record.
func (r *run) explainKept(o *Object, outcome engine.Outcome) {
	flags := strings.Fields(outcome.Flag)
	named := strings.Join(flags, " with ")
	switch {
	case outcome.Deleting() && len(flags) == 0:
		o.Detail += "; someone has deleted it already"
	case outcome.Reason == plan.ReasonAbandoned && r.release.Name == "":
		// Not `uninstall`: a record of that name may be there, for a release that Flux has moved to another namespace.
		id, _ := outcome.HelmRelease()
		o.Release, o.ReleaseNamespace, o.Hint = id.Name, id.Namespace, r.pinned().Tidy("sweep "+plan.Quote(id.Name), id.Namespace, false).With(flags...).String()
	case len(flags) > 0 && r.flagsStillApply():
		o.Detail, o.Hint = o.Detail+"; "+named+" removes it", r.command.With(flags...).String()
	case len(flags) > 0:
		o.Detail, o.Hint = o.Detail+"; kept without "+named, r.kubectl("delete", outcome.Ref).String()
	case outcome.Cure != plan.NoCure:
		o.Hint = r.cure(&outcome.Verdict).String()
	case outcome.Reason == plan.ReasonUnproven:
		o.Hint = r.kubectl("delete", outcome.Ref).String()
	}
}

func (r *run) flagsStillApply() bool { return r.rerunTakesFlags || !r.engine.Phase().DeletesBegun() }
