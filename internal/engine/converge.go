package engine

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// A goal says whether a phase has done enough with the objects of a stage.
type goal func(plan.Stage) bool

// drive sends the writes of a stage, and enters the next phase once the goal is met.
func (e *Engine) drive(ctx context.Context, stage plan.Stage, met goal, next Phase) (time.Duration, error) {
	wait, err := e.pursue(ctx, stage, met)
	if wait > 0 || err != nil {
		return wait, err
	}
	return 0, e.enter(ctx, next)
}

// pursue takes the look that is due and sends what it can. It returns zero only when the goal is met.
func (e *Engine) pursue(ctx context.Context, stage plan.Stage, met goal) (time.Duration, error) {
	if wait := time.Until(e.nextLook); wait > 0 {
		return wait, nil
	}
	if !e.nextLook.IsZero() {
		if err := e.lookAtAwaited(ctx, stage); err != nil {
			return 0, err
		}
	}
	lastWrite := e.lastWrite
	deferred, err := e.sendStage(ctx, stage)
	switch {
	case err != nil || met(stage):
		return 0, err
	case e.hopeless(stage):
		return 0, ErrStuck
	case e.lastWrite != lastWrite:
		e.pace.progress()
	}
	e.notify(Waiting, e.describeWait(stage, deferred))

	// Looking takes the server's time from the collector, so a slow look earns a longer pause.
	requests := e.awaited(stage).Len() + requestsToRediscover*min(e.failingCustomKinds().Len(), 1)
	pause := max(e.pace.next(requests), min(e.lookTook, longestPause))
	if left := e.patience.left(); deferred && left <= pause+e.lookTook {
		// No look would end in time to matter, and the preconditions make up for a stale one.
		return max(left, time.Nanosecond), nil
	}
	e.nextLook = time.Now().Add(pause)
	return pause, nil
}

func (e *Engine) lookAtAwaited(ctx context.Context, stage plan.Stage) error {
	if err := e.lookWithFailing(ctx, e.awaited(stage)); err != nil {
		return err
	}
	e.nextLook, e.lastBusy, e.lookTook = time.Time{}, time.Now(), time.Since(e.lookedAt)
	if e.phase.RecordPurged() { // only the Namespace is awaited, and the right to read in it may have gone
		return nil
	}
	return e.check(ctx)
}

// awaited returns the listings that hold what is awaited.
func (e *Engine) awaited(stage plan.Stage) sets.Set[kube.Scope] {
	scopes := sets.New[kube.Scope]()
	for _, v := range e.plan.Verdicts {
		if v.Going() && v.Wait == nil && (v.Stage <= stage || v.Deleting() || e.tries[v.UID] > 0 || v.FollowsOwner()) {
			scopes.Insert(v.Scope())
		} else if v.Wait != nil && v.Wait.For.Kind == kube.Volume {
			scopes.Insert(v.Wait.For.Scope())
		}
	}
	return e.listable(scopes)
}

// deleteWebhooks then waits out an operator's restart, which takes its conversion webhook down for a
// moment. The custom resources can then still go first.
func (e *Engine) deleteWebhooks(ctx context.Context) (time.Duration, error) {
	if _, err := e.sendStage(ctx, plan.Admission); err != nil {
		return 0, err
	}
	if failing := e.failingCustomKinds(); failing.Len() > 0 && time.Since(e.phaseBegan) < unreadableKindWait {
		e.notify(Waiting, "waiting for the release's custom resources to be readable")
		return e.pace.next(requestsToRediscover), e.lookWithFailing(ctx, nil)
	}
	return 0, e.enter(ctx, DeletingFirst)
}

// deleteManifest waits only if there are post-delete hooks, which expect the release to be gone.
func (e *Engine) deleteManifest(ctx context.Context) (time.Duration, error) {
	wait, err := e.pursue(ctx, plan.Rest, func(stage plan.Stage) bool { return len(e.hooks[PostDeleteHooks]) == 0 || e.idle(stage) })
	if wait > 0 || err != nil {
		return wait, err
	}
	return 0, e.enterHooks(ctx, PostDeleteHooks)
}

func (e *Engine) gone(stage plan.Stage) bool { return len(e.plan.Pending(stage)) == 0 }

func (e *Engine) blocked() bool {
	return slices.ContainsFunc(e.plan.Verdicts, func(v *plan.Verdict) bool { return v.Fate == plan.Blocked })
}

// allSent reports whether no delete of this stage is left to send. One that admission has refused counts as
// unsent, because the operator that refuses it may have to agree to it. The release's own webhooks have gone by then.
func (e *Engine) allSent(stage plan.Stage) bool {
	return !slices.ContainsFunc(e.plan.Steps(stage), func(step plan.Step) bool {
		return step.Verdict().Stage == stage && step.BeginsDelete() && !e.view.Traced[step.Object().UID].Sent
	})
}

// hookLiftsAfter is how long the release's operator gets for a finalizer that a post-delete hook could lift too.
const hookLiftsAfter = 3 * plan.FinalizerGrace

// idle reports whether all that is left waits for a finalizer or a node. That is as far as a release
// can go before its post-delete hooks, whose job is often to remove such finalizers.
func (e *Engine) idle(stage plan.Stage) bool {
	return len(e.plan.Steps(stage)) == 0 && !slices.ContainsFunc(e.plan.Pending(stage), func(v *plan.Verdict) bool {
		if v.Wait != nil {
			first := v.Wait.For
			if later := e.plan.Verdict(first.UID); later != nil && later.Stage > stage {
				return false // it is held back for a claim that goes after the hooks
			}
			return !first.Deleting() || e.view.Now.Sub(first.DeletionTimestamp) < hookLiftsAfter || !e.plan.PostDeleteHookMayLift(first)
		}
		return v.Kind == kube.Pod && v.GracePeriod > 0 && v.DeletionTimestamp.After(e.view.Now)
	})
}

// hopeless reports whether all that is left is, or waits for, something that RBAC forbids tidy to
// delete and that no collector will, or something that RBAC hides.
func (e *Engine) hopeless(stage plan.Stage) bool {
	steps := e.plan.Steps(stage)
	return (len(steps) > 0 || e.heldByForbiddenKind(stage)) && !slices.ContainsFunc(e.plan.Pending(stage), (*plan.Verdict).Deleting) &&
		!slices.ContainsFunc(steps, func(step plan.Step) bool {
			return step.AwaitsCollector() || !cluster.Forbidden(e.ledger.entries[step.Object().UID].refusal)
		})
}
