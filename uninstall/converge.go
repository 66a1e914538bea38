package uninstall

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// quiet is how long after the last delete a controller gets to re-create something.
const quiet = 250 * time.Millisecond

// errStuck ends a wait that nothing could end but the timeout.
var errStuck = errors.New("nothing more can be deleted")

// converge removes everything up to the stage, and returns when a survey, and a look at the kinds
// involved after the quiet time, both find nothing.
func (r *run) converge(ctx context.Context, stage plan.Stage) error {
	cameBack := false
	for pace := newPace(); ; cameBack = true {
		if err := r.drive(ctx, stage, r.gone); err != nil {
			return err
		}
		// The survey fills the quiet time, unless something keeps coming back: it costs the most requests.
		looks := []func(context.Context) error{r.ensureSurveyed, r.lookWhenQuiet}
		if cameBack {
			slices.Reverse(looks)
		}
		for _, look := range looks {
			if err := look(ctx); err != nil {
				return err
			}
			if !r.gone(stage) {
				break
			}
		}
		if r.gone(stage) {
			return nil
		}
		if err := cluster.Sleep(ctx, pace.next(r.involved().Len())); err != nil {
			return err
		}
	}
}

func (r *run) ensureSurveyed(ctx context.Context) error {
	if r.surveyed {
		return nil
	}
	return r.resurvey(ctx)
}

func (r *run) lookWhenQuiet(ctx context.Context) error {
	end := r.lastDelete.Add(quiet)
	if r.lookedAt.After(end) && r.surveyed {
		return nil
	}
	if err := cluster.Sleep(ctx, time.Until(end)); err != nil {
		return err
	}
	return r.look(ctx, r.involved())
}

// drive deletes and waits until the goal is met.
func (r *run) drive(ctx context.Context, stage plan.Stage, goal func(plan.Stage) bool) error {
	var lookTime time.Duration
	for pace := newPace(); ; {
		lastDelete := r.lastDelete
		deferred, err := r.act(ctx, stage)
		if err != nil || goal(stage) {
			return err
		}
		if r.hopeless(stage) {
			return errStuck
		}
		if r.lastDelete != lastDelete {
			pace.progress()
		}
		r.waiting(r.describeWait(stage, deferred))

		scopes := r.watched(stage)
		// Looking takes the server's time from the collector, so a slow look earns a longer pause.
		pause := max(pace.next(scopes.Len()), min(lookTime, longestPause))
		if left := r.patience.left(); deferred && left <= pause+lookTime {
			// No look would end in time to matter, and the preconditions make up for a stale one.
			if err := cluster.Sleep(ctx, left); err != nil {
				return err
			}
			continue
		}
		if err := cluster.Sleep(ctx, pause); err != nil {
			return err
		}
		if err := r.look(ctx, scopes); err != nil {
			return err
		}
		lookTime = time.Since(r.lookedAt)
		if err := r.checkSurveyed(ctx); err != nil {
			return err
		}
	}
}

func (r *run) checkSurveyed(ctx context.Context) error {
	if r.check == nil {
		return nil
	}
	return r.check(ctx)
}

// watched returns the listings that hold what is awaited.
func (r *run) watched(stage plan.Stage) sets.Set[plan.Scope] {
	scopes := sets.New[plan.Scope]()
	for _, v := range r.plan.Verdicts {
		if v.Going() && (v.Stage <= stage || v.Deleting() || r.tries[v.UID] > 0 || r.plan.Follows(v)) {
			scopes.Insert(v.Scope())
		}
	}
	return r.listable(scopes)
}

func (r *run) gone(stage plan.Stage) bool { return len(r.plan.Pending(stage)) == 0 }

// idle reports whether all that is left waits for a finalizer or a node. That is as far as a release
// can go before its post-delete hooks, whose job is often to remove such finalizers.
func (r *run) idle(stage plan.Stage) bool {
	return len(r.plan.Steps(stage)) == 0 && !slices.ContainsFunc(r.plan.Pending(stage), func(v *plan.Verdict) bool {
		return v.Kind == plan.Pod && v.Grace > 0 && v.Deadline.After(r.view.Now)
	})
}

// hopeless reports whether all that is left is, or waits for, something that RBAC forbids tidy to
// delete and that no collector will.
func (r *run) hopeless(stage plan.Stage) bool {
	steps := r.plan.Steps(stage)
	return len(steps) > 0 && !slices.ContainsFunc(r.plan.Pending(stage), (*plan.Verdict).Deleting) &&
		!slices.ContainsFunc(steps, func(step plan.Step) bool { return step.Owed || !r.ledger.forbidden(step.UID) })
}
