package uninstall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/report"
)

// lastLook is the time that a run gets, after its own is up, to say what holds the objects that remain.
const lastLook = 5 * time.Second

const carriesOn = "the same command carries on from here"

var errInterrupted = errors.New("interrupted; " + carriesOn)

// conclude turns the engine's outcomes, and the error that ended the run, into the report.
func (r *run) conclude(runCtx context.Context, err error) *report.Draft {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(runCtx), lastLook)
	defer cancel()
	superseded := errors.Is(err, engine.ErrReinstalled) || errors.Is(err, engine.ErrTakenOver)
	stoppedHalfway := err != nil && r.engine.Phase().DeletesBegun() && !superseded
	halted := errors.Is(err, engine.ErrListingFailed)
	if stoppedHalfway {
		if wait, _ := r.engine.LookAgain(ctx); wait > 0 && cluster.Sleep(ctx, wait) == nil {
			_, _ = r.engine.LookAgain(ctx) // failing that, the report has what was last seen
		}
	}
	if r.engine.Plan() != nil {
		if deadline, limited := runCtx.Deadline(); runCtx.Err() == nil && (!limited || time.Until(deadline) > lastLook) {
			ctx = runCtx // vetting the hints may take the other releases' records
		}
		r.builder().Describe(ctx, r.draft, err == nil || stoppedHalfway || halted)
	}
	if halted {
		r.draft.Warn("Nothing was changed, because " + err.Error() + ". Run the same command again.")
		r.draft.Halt()
		err = nil
	}
	if r.engine.CollectorWait >= time.Second && r.engine.CollectorIdle() {
		r.draft.Warn("The garbage collector removed nothing while tidy waited. To find out why, run: " + r.builder().Doctor().String())
	}
	if pods := r.engine.Forced(); len(pods) > 0 {
		r.warn(mayStillRun(pods))
	}
	if err != nil && !superseded {
		err = r.explainEnd(ctx, err, runCtx.Err())
	} else if errors.Is(err, engine.ErrReinstalled) {
		err = fmt.Errorf("stopped, because %w", err)
	}
	if r.release.Name == "" {
		return r.draft.Fail(err).Close()
	}
	return r.draft.Of(r.release, err)
}

func mayStillRun(forced []*kube.Object) string {
	names := make([]string, len(forced))
	for i, pod := range forced {
		names[i] = pod.String()
	}
	return "--force-pods took " + hint.Enumerate(names, 3) + " out of the API. The containers may still be running, and writing to their volumes."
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
	case (timedOut || errors.Is(err, engine.ErrStuck)) && r.draft.Has(Remaining):
		return nil
	case timedOut:
		return fmt.Errorf("%w before the result was proved; %s", timeUp, carriesOn)
	case phase.DeletesBegun() && !phase.RecordPurged():
		return fmt.Errorf("%w; %s", err, carriesOn)
	}
	return err
}
