package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/releaseutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// write sends one step through the gate, and reads the object again if it has changed.
func (e *Engine) write(ctx context.Context, step plan.Step) (result result) {
	result.object, result.err = e.gate.Send(ctx, step)
	if errors.Is(result.err, cluster.ErrChanged) {
		object, err := e.view.Get(ctx, step.Object().Ref)
		result.object, result.reread = object, err == nil
	}
	return result
}

// result is what came of a write. After a conflict, it has the object as it is now, or nil if there is none.
type result struct {
	err    error
	reread bool
	object *kube.Object
}

// triesPerLook bounds the writes to one object between two looks.
const triesPerLook = 3

// sendStage sends every write that the plan allows up to this stage. It reports whether it held back
// some of the collector's work, because the collector's time has not run out.
func (e *Engine) sendStage(ctx context.Context, stage plan.Stage) (deferred bool, err error) {
	e.weighBacklog()
	below := func(sent []plan.Step) []plan.Step {
		if e.patience.left() > 0 {
			return nil
		}
		return e.sendable(e.plan.StepsBelow(sent, stage))
	}
	err = e.sendWavesAndBelow(ctx, below, func() []plan.Step {
		patient := e.patience.left() > 0
		deferred = false
		steps := e.sendable(slices.DeleteFunc(e.plan.Steps(stage), func(step plan.Step) bool {
			early := step.AwaitsCollector() && patient
			deferred = deferred || early
			return early
		}))
		// The clock stands while owners are being deleted, or their dependents would get less than their time.
		e.patience.run(deferred && len(steps) == 0)
		return steps
	})
	return deferred, err
}

func (e *Engine) sendable(steps []plan.Step) []plan.Step {
	return slices.DeleteFunc(steps, func(step plan.Step) bool {
		return e.tries[step.Object().UID] >= triesPerLook || time.Now().Before(e.ledger.entries[step.Object().UID].retryAt)
	})
}

// sendWaves sends the steps that due returns, plans again, and repeats until there are none. So
// owners go before their dependents.
func (e *Engine) sendWaves(ctx context.Context, due func() []plan.Step) error {
	return e.sendWavesAndBelow(ctx, func([]plan.Step) []plan.Step { return nil }, due)
}

// sendWavesAndBelow follows each wave with the steps that below returns for it, before it plans again.
func (e *Engine) sendWavesAndBelow(ctx context.Context, below func([]plan.Step) []plan.Step, due func() []plan.Step) error {
	for steps := due(); len(steps) > 0; steps = due() {
		if err := e.verify(ctx, steps); err != nil {
			return err
		}
		verified := slices.ContainsFunc(steps, takesContents)
		wave := slices.DeleteFunc(due(), func(step plan.Step) bool { return takesContents(step) && !verified })
		err := e.sendWave(ctx, wave)
		for wave = below(wave); err == nil && len(wave) > 0; wave = below(wave) {
			if err = e.check(ctx); err == nil {
				err = e.sendWave(ctx, wave)
			}
		}
		if err := cmp.Or(err, e.replan(ctx)); err != nil {
			return err
		}
	}
	return nil
}

func takesContents(step plan.Step) bool {
	return kube.IsContainer(step.Object().Kind) && step.Action() == plan.Delete
}

// verify brings up to date, just before a wave, what no precondition can pin down: what a CRD or
// Namespace holds, who uses an object, what the other releases list, and whether the release is still the surveyed one.
func (e *Engine) verify(ctx context.Context, steps []plan.Step) error {
	var err error
	tries := maps.Clone(e.tries)
	if slices.ContainsFunc(steps, takesContents) {
		err = e.resurvey(ctx)
	} else if scopes := e.listable(e.plan.UserScopes(steps)); scopes.Len() > 0 {
		err = e.Look(ctx, scopes)
	}
	if e.tries = tries; err != nil {
		return err
	}
	if e.view.RecordsRead.Len() > 0 && slices.ContainsFunc(steps, e.plan.Contestable) {
		if err := e.others.Refresh(ctx); err != nil {
			return err
		}
		if err := e.replan(ctx); err != nil {
			return err
		}
	}
	if err := e.barReinstall(ctx); err != nil {
		return err
	}
	if err := e.check(ctx); err != nil {
		return err
	}
	return e.journalUntraceable(ctx)
}

// largeBatch is the number of writes from which a batch is worth a line of progress.
const largeBatch = 50

// sendWave keeps Helm's order of kinds among what the release lists. The collector's work has no order.
func (e *Engine) sendWave(ctx context.Context, steps []plan.Step) error {
	batches := map[int][]plan.Step{}
	for _, step := range steps {
		batches[deleteRank(step)] = append(batches[deleteRank(step)], step)
	}
	for turn, rank := range slices.Sorted(maps.Keys(batches)) {
		// A new release reuses claims and the like unchanged, so no precondition would notice it.
		if turn > 0 {
			if err := e.check(ctx); err != nil {
				return err
			}
		}
		batch := batches[rank]
		if len(batch) >= largeBatch {
			e.notify(Waiting, "deleting "+CountKinds(batch, func(step plan.Step) kube.Ref { return step.Object().Ref }))
		}
		var outage error
		changed := false
		for i, result := range cluster.Each(e.client, batch, func(step plan.Step) result { return e.write(ctx, step) }) {
			if cluster.Outage(batch[i].Object().Kind, result.err) {
				outage = result.err
				continue
			}
			e.noteResult(ctx, batch[i], result)
			changed = changed || result.reread
		}
		e.lastBusy = time.Now()
		if outage != nil || changed {
			return outage // what changed may bear on the later batches, as a StatefulSet does on its claims
		}
	}
	return ctx.Err()
}

// deleteRank returns a step's place in the order in which Helm deletes kinds. Unknown kinds are last.
func deleteRank(step plan.Step) int {
	if step.AwaitsCollector() || step.Action() != plan.Delete {
		return -1
	}
	if rank := slices.Index(releaseutil.UninstallOrder, step.Object().Kind.Kind); rank >= 0 {
		return rank
	}
	return len(releaseutil.UninstallOrder)
}

func (e *Engine) noteResult(ctx context.Context, step plan.Step, result result) {
	tries := triesPerLook
	switch {
	case result.err == nil:
		e.lastWrite = time.Now()
		e.ledger.sent(step, e.credit(step))
		if e.view.NoteSent(step.Object().UID); goneAtOnce(step) {
			e.view.Remove(step.Object().UID)
		}
	case errors.Is(result.err, cluster.ErrGone):
		e.view.Remove(step.Object().UID)
	case result.reread:
		tries = e.tries[step.Object().UID] + 1
		result.object = e.view.Replace(step.Object().Ref, result.object)
		if result.object != nil {
			e.tries[result.object.UID] = tries // or an object that keeps coming back would keep the wave going
		}
		if result.object != nil && result.object.UID == step.Object().UID {
			if e.view.NoteConflict(step.Object().UID); step.Write().ResourceVersion == "" {
				e.ledger.refused(step.Object().UID, fmt.Errorf("the API server answers every attempt with a conflict: %w", result.err))
			}
		}
	case errors.Is(result.err, cluster.ErrChanged), ctx.Err() != nil:
	default:
		e.ledger.refused(step.Object().UID, result.err)
	}
	e.tries[step.Object().UID] = tries
}

// goneAtOnce reports whether a write that succeeded has left nothing to wait for, which saves a
// listing between an owner and its dependents. Proving does not rely on it.
func goneAtOnce(step plan.Step) bool {
	return (step.Action() == plan.Delete || step.Action() == plan.Free) && step.Object().Kind != kube.Pod && !kube.IsContainer(step.Object().Kind) &&
		len(step.Object().ForeignFinalizers()) == 0 && step.Write().Propagation == metav1.DeletePropagationBackground
}

// credit says who would have made a write, and why it took tidy.
func (e *Engine) credit(step plan.Step) credit {
	switch proof := step.Verdict().Proof; {
	case step.Action() == plan.Free:
		return credit{ByTidy, "was stuck on foregroundDeletion"}
	case step.Action() == plan.Force:
		return credit{ByTidy, "was past its grace period"}
	case step.Action() == plan.Unfinalize:
		return credit{ByTidy, "was stuck on a finalizer"}
	case step.ForHook():
		return credit{by: ByHelm}
	case step.AwaitsCollector() && e.patience.waived:
		return credit{ByTidy, "too many for the collector to clear in " + e.CollectorWait.String()}
	case step.AwaitsCollector() && e.CollectorWait > 0:
		return credit{ByTidy, "the collector had not acted in " + e.CollectorWait.String()}
	case proof.Is(facts.Reappeared), !proof.Is(facts.Hook) && e.ledger.recreated(step.Object()):
		return credit{ByTidy, "had been created again"}
	case proof.Is(facts.InManifest):
		return credit{by: ByHelm}
	case proof.Is(facts.Shed):
		return credit{ByTidy, "the latest revision does not list it"}
	}
	return credit{by: ByTidy}
}
