package uninstall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
)

// lastLook is the time that a run gets, after its own is up, to say what holds the objects that remain.
const lastLook = 5 * time.Second

const carriesOn = "the same command carries on from here"

var errInterrupted = errors.New("interrupted; " + carriesOn)

// conclude turns the engine's outcomes, and the error that ended the run, into the report.
func (r *run) conclude(runCtx context.Context, err error) *Report {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(runCtx), lastLook)
	defer cancel()
	superseded := errors.Is(err, engine.ErrReinstalled) || errors.Is(err, engine.ErrTakenOver)
	stoppedHalfway := err != nil && r.engine.Phase().DeletesBegun() && !superseded
	if stoppedHalfway {
		if wait, _ := r.engine.LookAgain(ctx); wait > 0 && cluster.Sleep(ctx, wait) == nil {
			_, _ = r.engine.LookAgain(ctx) // failing that, the report has what was last seen
		}
	}
	if r.engine.Plan() != nil {
		r.listObjects(ctx, err == nil || stoppedHalfway)
		r.listGaps()
	}
	if r.engine.CollectorWait >= time.Second && r.engine.CollectorIdle() {
		r.report.warn("The garbage collector removed nothing while tidy waited. To find out why, run: " + r.doctorCommand().String())
	}
	if err != nil && !superseded {
		err = r.explainEnd(ctx, err, runCtx.Err())
	} else if errors.Is(err, engine.ErrReinstalled) {
		err = fmt.Errorf("stopped, because %w", err)
	}
	if r.release.Name == "" {
		return r.report.fail(err).close()
	}
	return r.report.of(r.release, err)
}

// explainEnd words the error that ended the run. It returns nil if the objects that remain say it all.
// stopped is the error of the run's context.
func (r *run) explainEnd(ctx context.Context, err, stopped error) error {
	timeUp := fmt.Errorf("--timeout (%s) ran out", r.Timeout)
	timedOut := errors.Is(stopped, context.DeadlineExceeded)
	if timedOut && r.engine.Outage() == nil {
		err = cmp.Or(r.engine.UnfinishedHook(ctx, timeUp), err)
	}
	hook, inHook := errors.AsType[*engine.HookError](err)
	switch phase := r.engine.Phase(); {
	case errors.Is(stopped, context.Canceled):
		return errInterrupted
	case inHook:
		if hook.Phase == engine.PreDeleteHooks {
			err = fmt.Errorf("%w; nothing of the release was deleted", err)
		}
		if hook.Unfinished {
			return fmt.Errorf("%w. Run again to go on waiting for it, delete it first to have it start anew, or skip it with: %s", err, r.command.With("--no-hooks"))
		}
		return fmt.Errorf("%w. Run again to retry the hook, or skip it with: %s", err, r.command.With("--no-hooks"))
	case timedOut && r.engine.Outage() != nil:
		return fmt.Errorf("%w while waiting for the API server (%w); %s", timeUp, r.engine.Outage(), carriesOn)
	case (timedOut || errors.Is(err, engine.ErrStuck)) && r.report.has(Remaining):
		return nil
	case timedOut:
		return fmt.Errorf("%w before the result was proved; %s", timeUp, carriesOn)
	case phase.DeletesBegun() && !phase.RecordPurged():
		return fmt.Errorf("%w; %s", err, carriesOn)
	}
	return err
}

// listGaps lists what could not be read, the needed parts first.
func (r *run) listGaps() {
	gaps, blind := r.engine.Gaps()
	r.adviseOfUnknownKinds(gaps)
	for _, gap := range r.gaps {
		gaps = append(gaps, engine.Gap{Gap: gap})
	}
	for _, gap := range gaps {
		r.report.NotChecked = append(r.report.NotChecked,
			NotChecked{Resource: gap.Resource, Namespace: gap.Namespace, Error: gap.Err.Error(), Needed: gap.Needed || r.Strict})
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortFunc(r.report.NotChecked, func(a, b NotChecked) int {
		return cmp.Or(rank[a.Needed]-rank[b.Needed], cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Namespace, b.Namespace))
	})
	r.report.blind, r.report.failsStrict = blind, r.Strict && len(gaps) > 0
}
