package uninstall

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// triesPerLook bounds the writes to an object that keeps changing under them.
const triesPerLook = 3

// act sends every write that the plan allows, in waves, owners before dependents. It reports whether
// it held back some of the collector's work, because --gc-wait has not run out.
func (r *run) act(ctx context.Context, stage plan.Stage) (deferred bool, err error) {
	for {
		var steps []plan.Step
		steps, deferred = r.due(stage)
		// The clock stands while owners are being deleted, or their dependents would get less than --gc-wait.
		if r.patience.run(deferred && len(steps) == 0); len(steps) == 0 {
			return deferred, nil
		}
		if err := r.verify(ctx, steps); err != nil {
			return false, err
		}
		verified := slices.ContainsFunc(steps, takesContents)
		steps, _ = r.due(stage)
		if err := r.send(ctx, slices.DeleteFunc(steps, func(step plan.Step) bool { return takesContents(step) && !verified })); err != nil {
			return false, err
		}
		if err := r.replan(ctx); err != nil {
			return false, err
		}
	}
}

func (r *run) due(stage plan.Stage) (steps []plan.Step, deferred bool) {
	patient := r.patience.left() > 0
	steps = slices.DeleteFunc(r.plan.Steps(stage), func(step plan.Step) bool {
		early := step.Owed && patient
		deferred = deferred || early
		return early || r.tries[step.UID] >= triesPerLook || r.ledger.resting(step.UID)
	})
	return steps, deferred
}

func takesContents(step plan.Step) bool {
	return plan.IsContainer(step.Kind) && step.Action == plan.Delete
}

// verify brings up to date, just before a wave, what no precondition can pin down: what a CRD or
// Namespace holds, what the other releases list, and whether the release is still the surveyed one.
func (r *run) verify(ctx context.Context, steps []plan.Step) error {
	if slices.ContainsFunc(steps, takesContents) {
		tries := maps.Clone(r.tries)
		if err := r.resurvey(ctx); err != nil {
			return err
		}
		r.tries = tries
	}
	if r.others.Read() && slices.ContainsFunc(steps, r.plan.Contestable) {
		if err := r.others.Refresh(ctx); err != nil {
			return err
		}
		if err := r.replan(ctx); err != nil {
			return err
		}
	}
	if err := r.checkSurveyed(ctx); err != nil || r.journal == nil {
		return err
	}
	return r.journal(ctx, r.plan.Untraceable())
}

// send keeps Helm's order of kinds among what the release lists. The collector's work has no order.
func (r *run) send(ctx context.Context, steps []plan.Step) error {
	batches := map[int][]plan.Step{}
	for _, step := range steps {
		rank := -1
		if !step.Owed && step.Action == plan.Delete {
			rank = release.DeleteRank(step.Kind)
		}
		batches[rank] = append(batches[rank], step)
	}
	r.surveyed = false
	for turn, rank := range slices.Sorted(maps.Keys(batches)) {
		// A new release reuses claims and the like unchanged, so no precondition would notice it.
		if turn > 0 {
			if err := r.checkSurveyed(ctx); err != nil {
				return err
			}
		}
		batch, foreseen := batches[rank], true
		if len(batch) >= largeBatch {
			r.waiting("deleting " + countKinds(batch, func(step plan.Step) plan.Ref { return step.Ref }))
		}
		for i, result := range cluster.Each(r.client, batch, func(step plan.Step) result { return r.write(ctx, step) }) {
			r.apply(batch[i], result)
			foreseen = foreseen && !result.reread
		}
		if !foreseen {
			break // what changed may bear on the later batches, as a StatefulSet does on its claims
		}
	}
	return ctx.Err()
}

const largeBatch = 50

// result is what came of a write. After a conflict, it has the object as it is now, if it still is.
type result struct {
	err    error
	reread bool
	object *plan.Object
}

func (r *run) write(ctx context.Context, step plan.Step) result {
	var err error
	switch step.Action {
	case plan.Delete:
		err = r.client.Delete(ctx, step.Object, r.policyFor(step))
	case plan.Free:
		err = r.client.Free(ctx, step.Object)
	case plan.Force:
		err = r.client.Force(ctx, step.Object)
	case plan.Unfinalize:
		err = r.client.Unfinalize(ctx, step.Object, r.RemoveFinalizers)
	}
	if !errors.Is(err, cluster.ErrChanged) {
		return result{err: err}
	}
	object, readErr := r.view.Get(ctx, step.Ref)
	return result{err: err, reread: readErr == nil, object: object}
}

// policyFor applies --cascade to what the release lists. The loop follows all else down by itself.
func (r *run) policyFor(step plan.Step) metav1.DeletionPropagation {
	listed := step.Reason == plan.ReasonManifest || step.Reason == plan.ReasonHook
	if listed && !step.Deleting() && !step.Owed {
		return r.policy
	}
	return metav1.DeletePropagationBackground
}

func (r *run) apply(step plan.Step, result result) {
	switch {
	case result.err == nil:
		r.tries[step.UID], r.lastDelete = triesPerLook, time.Now()
		r.ledger.sent(step, r.credit(step))
		if trace, traced := r.view.Traced[step.UID]; traced {
			trace.Sent = true
			r.view.Traced[step.UID] = trace
		}
		if r.immediate(step) {
			r.view.Remove(step.UID)
		}
	case errors.Is(result.err, cluster.ErrGone):
		r.view.Remove(step.UID)
	case result.reread:
		r.tries[step.UID]++
		if result.object == nil || result.object.UID != step.UID {
			r.view.Remove(step.UID)
		}
		if result.object != nil {
			r.view.Put(result.object)
			r.tries[result.object.UID] = r.tries[step.UID]
		}
	default:
		r.tries[step.UID] = triesPerLook
		if !errors.Is(result.err, cluster.ErrChanged) && !cluster.Interrupted(result.err) {
			r.ledger.refused(step.UID, result.err)
		}
	}
}

// immediate reports whether a write that succeeded has left nothing to wait for, which saves a
// listing between an owner and its dependents. The final looks do not rely on it.
func (r *run) immediate(step plan.Step) bool {
	return (step.Action == plan.Delete || step.Action == plan.Free) && step.Kind != plan.Pod && !plan.IsContainer(step.Kind) &&
		len(step.ForeignFinalizers()) == 0 && r.policyFor(step) == metav1.DeletePropagationBackground
}

// credit says who did a write, and why it took tidy.
func (r *run) credit(step plan.Step) credit {
	switch {
	case step.Action == plan.Free:
		return credit{ByTidy, "was stuck on foregroundDeletion"}
	case step.Action == plan.Force:
		return credit{ByTidy, "was past its grace period"}
	case step.Action == plan.Unfinalize:
		return credit{ByTidy, "was stuck on a finalizer"}
	case step.Owed && r.gcWait > 0:
		return credit{ByTidy, "the collector had not acted in " + r.gcWait.String()}
	case r.ledger.recreated(step.Verdict):
		return credit{ByTidy, "had been created again"}
	case step.Reason == plan.ReasonManifest && r.task.Release.Manifest[step.Ref].Latest:
		return credit{by: ByHelm}
	case step.Reason == plan.ReasonManifest:
		return credit{ByTidy, "only an earlier revision lists it"}
	}
	return credit{by: ByTidy}
}
