package plan

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// This file issues the steps.

// FinalizerGrace is how long a controller gets before a finalizer of its counts as stuck.
const FinalizerGrace = 3 * time.Second

// conflictsBeforeUIDOnly is how often a write fails on its resourceVersion before it does without.
const conflictsBeforeUIDOnly = 2

// Steps returns the writes that can be sent now, for the objects of this stage and the earlier ones.
// They do not depend on each other. A dependent's turn comes when its owners are gone.
func (p *Plan) Steps(stage Stage) []Step {
	var steps []Step
	for _, v := range p.Verdicts {
		if step, ok := p.planner.step(v, stage); ok {
			steps = append(steps, step)
		}
	}
	return steps
}

// StepsBelow returns the deletes that have become possible because the objects of these steps have gone from the
// world. They are of dependents that this plan has judged already, so a deep chain of owners needs no plan for each link.
func (p *Plan) StepsBelow(sent []Step, stage Stage) []Step {
	var steps []Step
	seen, world := sets.New[types.UID](), p.planner.world
	for _, owner := range sent {
		for _, o := range p.planner.Cluster.Dependents(owner.Object().UID) {
			v := p.Verdict(o.UID)
			if !world.Gone.Has(owner.Object().UID) || seen.Has(o.UID) || v == nil || v.Object != o || !v.Proof.Is(facts.OwnerGoes) || o.Deleting() || kube.IsContainer(o.Kind) {
				continue
			}
			if step, ok := p.planner.step(v, stage); ok {
				steps = append(steps, step)
				seen.Insert(o.UID)
			}
		}
	}
	return steps
}

// Pending returns the objects of this stage and the earlier ones that have yet to go.
func (p *Plan) Pending(stage Stage) []*Verdict {
	return slices.DeleteFunc(slices.Clone(p.Verdicts), func(v *Verdict) bool { return !v.Going() || v.Stage > stage })
}

func (p *planner) step(v *Verdict, stage Stage) (Step, bool) {
	switch {
	case v.Going() && v.Deleting():
		return p.cure(v)
	case v.Fate != Goes, v.Wait != nil:
		return Step{}, false
	case !v.FollowsOwner() && v.Stage <= stage:
		step := p.newStep(v, Delete)
		if v.Proof.Is(facts.Listed) && step.write.Propagation != metav1.DeletePropagationOrphan {
			step.write.Propagation = cmp.Or(p.Run.Cascade, step.write.Propagation)
		}
		return step, true
	case kube.IsContainer(v.Kind) && v.Stage > stage:
		return Step{}, false
	}
	return p.collectorsStep(v, Delete), (len(v.Owners) > 0 || v.FollowsOwner()) && p.released(v.Object)
}

// newStep deletes in the background, and follows the dependents down by later steps. That would strip
// an orphan finalizer, so an object that has one, and may have dependents, is deleted with Orphan.
//
// The API server changes the collector's finalizers first, and then holds the new resourceVersion
// against the same request. So an object that has one of them can only be pinned down by its UID.
func (p *planner) newStep(v *Verdict, action Action) Step {
	write := Write{Action: action, Target: v.Ref, Propagation: metav1.DeletePropagationBackground}
	if !v.Placeholder() {
		write.UID = v.UID
	}
	if p.Run.Trace(v.UID).Conflicts < conflictsBeforeUIDOnly && (action == Unfinalize || !v.HasCollectorFinalizer()) {
		write.ResourceVersion = v.ResourceVersion
	}
	if action == Unfinalize {
		write.Finalizers = slices.Clone(v.Finalizers)
		write.Remaining = slices.DeleteFunc(slices.Clone(v.Finalizers), func(name string) bool { return slices.Contains(p.Run.RemoveFinalizers, name) })
	}
	if p.Shields(v.Object) && (len(p.Cluster.Dependents(v.UID)) > 0 || !p.Cluster.Complete(v.Namespace, kube.Companions(v.Kind)...)) {
		write.Propagation = metav1.DeletePropagationOrphan
	}
	return Step{verdict: *v, write: write}
}

func (p *planner) collectorsStep(v *Verdict, action Action) Step {
	step := p.newStep(v, action)
	step.awaitsCollector = true
	return step
}

// released reports whether no owner holds the object any more. An owner that is terminating still
// does, because its controller may need the object to finish. Objects that own each other would
// wait for ever, so there the owner gives way.
func (p *planner) released(o *kube.Object) bool {
	return !slices.ContainsFunc(p.Cluster.LiveOwners(o), func(owner *kube.Object) bool {
		return !owner.Foreground() && (!p.partlyReleased(o) || !p.Cluster.Owns(o, owner.UID))
	})
}

func (p *planner) partlyReleased(o *kube.Object) bool {
	live := p.Cluster.LiveOwners(o)
	return len(live) < len(o.Owners) || slices.ContainsFunc(live, (*kube.Object).Foreground)
}

// cure returns the write that would move an object whose deletion has begun.
func (p *planner) cure(v *Verdict) (Step, bool) {
	overdue := p.Run.Now.Sub(v.DeletionTimestamp)
	named := slices.ContainsFunc(v.Finalizers, func(name string) bool { return slices.Contains(p.Run.RemoveFinalizers, name) })
	switch {
	case v.Foreground() && !p.awaitsDependents(v.Object):
		return p.collectorsStep(v, Free), true
	case v.Kind == kube.Pod && v.GracePeriod == 0 && len(v.Finalizers) == 0:
		// Kubernetes 1.18 marks an unscheduled pod as deleted, and then trips over the precondition
		// that its own mark has outdated. Nothing else would finish that delete.
		return p.collectorsStep(v, Delete), true
	case p.TiedByOwnerNameOnly(v.Object, v.Proof):
	case v.Kind == kube.Pod && v.GracePeriod > 0 && p.Run.ForcePods && overdue > time.Second && !v.Orphaning():
		return p.newStep(v, Force), true
	case named && overdue >= FinalizerGrace:
		return p.newStep(v, Unfinalize), true
	}
	return Step{}, false
}

// awaitsDependents does not count dependents made since the deletion began, because some
// controllers replace them without end, nor those that are waiting for another owner or that only the collector may delete.
func (p *planner) awaitsDependents(owner *kube.Object) bool {
	return !p.Cluster.Complete(owner.Namespace, kube.Companions(owner.Kind)...) || slices.ContainsFunc(p.Cluster.Dependents(owner.UID), func(dependent *kube.Object) bool {
		verdict := p.verdicts[dependent.UID]
		return verdict != nil && (verdict.Fate == Goes || (verdict.Going() && dependent.Deleting())) && !dependent.Created.After(owner.DeletionBegan()) &&
			(dependent.Deleting() || p.released(dependent)) && !p.Cluster.Owns(dependent, owner.UID)
	})
}
