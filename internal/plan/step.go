package plan

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Action is a write that a plan allows.
type Action int

const (
	// Delete deletes the object.
	Delete Action = iota
	// Free deletes again, in the background, an object that is stuck in foreground deletion.
	Free
	// Force deletes a pod without waiting for its node.
	Force
	// Unfinalize removes the finalizers that the user named.
	Unfinalize
	// Create creates an object of a delete hook.
	Create
)

// FinalizerGrace is how long a controller gets before a finalizer of its counts as stuck.
const FinalizerGrace = 3 * time.Second

// conflictsBeforeUIDOnly is how often a write fails on its resourceVersion before it does without.
const conflictsBeforeUIDOnly = 2

// Step is one write to send.
type Step struct {
	*Verdict
	Action      Action
	Propagation metav1.DeletionPropagation
	// UIDOnly drops the precondition on the resourceVersion, where the write could never meet it.
	UIDOnly bool
	// AwaitsCollector marks the garbage collector's work, at which it gets its chance first.
	AwaitsCollector bool
	// ForHook marks a delete that makes way for a hook, or follows its delete policy.
	ForHook bool
}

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
	seen, world := sets.New[types.UID](), p.planner.World
	for _, owner := range sent {
		for _, o := range p.planner.dependents[owner.UID] {
			v := p.Verdict(o.UID)
			if !world.Gone.Has(owner.UID) || world.Objects[o.UID] != o || seen.Has(o.UID) || v == nil || v.Proof != ProofDescendant || o.Deleting() || IsContainer(o.Kind) {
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

// Contestable reports whether another release could claim the step's object without changing it,
// and so without failing the write's precondition.
func (p *Plan) Contestable(step Step) bool {
	release := p.planner.Release
	return step.Action == Delete && !step.AwaitsCollector && !step.Deleting() && release.Name != "" &&
		(!release.annotatedOn(step.Object) || step.Proof == ProofAbandoned)
}

func (p *planner) step(v *Verdict, stage Stage) (Step, bool) {
	switch {
	case v.Going() && v.Deleting():
		return p.cure(v)
	case v.Fate != Goes, v.Wait != nil:
		return Step{}, false
	case !p.followsOwner(v) && v.Stage <= stage:
		step := p.newStep(v, Delete)
		if v.Proof.listed() && step.Propagation != metav1.DeletePropagationOrphan {
			step.Propagation = cmp.Or(p.Cascade, step.Propagation)
		}
		return step, true
	case IsContainer(v.Kind) && v.Stage > stage:
		return Step{}, false
	}
	return p.collectorsStep(v, Delete), (len(v.Owners) > 0 || p.followsOwner(v)) && p.released(v.Object)
}

// newStep deletes in the background, and follows the dependents down by later steps. That would strip
// an orphan finalizer, so an object that has one, and may have dependents, is deleted with Orphan.
//
// The API server changes the collector's finalizers first, and then holds the new resourceVersion
// against the same request. So an object that has one of them can only be pinned down by its UID.
func (p *planner) newStep(v *Verdict, action Action) Step {
	step := Step{
		Verdict: v, Action: action, Propagation: metav1.DeletePropagationBackground,
		UIDOnly: p.Traced[v.UID].Conflicts >= conflictsBeforeUIDOnly || (action != Unfinalize && v.hasCollectorFinalizer()),
	}
	if p.shields(v.Object) && (len(p.dependents[v.UID]) > 0 || !p.complete(v.Namespace, companions[v.Kind]...)) {
		step.Propagation = metav1.DeletePropagationOrphan
	}
	return step
}

func (p *planner) collectorsStep(v *Verdict, action Action) Step {
	step := p.newStep(v, action)
	step.AwaitsCollector = true
	return step
}

// released reports whether no owner holds the object any more. An owner that is terminating still
// does, because its controller may need the object to finish. Objects that own each other would
// wait for ever, so there the owner gives way.
func (p *planner) released(o *Object) bool {
	return !slices.ContainsFunc(p.liveOwners(o), func(owner *Object) bool {
		return !owner.Foreground() && (!p.partlyReleased(o) || !p.owns(o, owner.UID))
	})
}

func (p *planner) partlyReleased(o *Object) bool {
	live := p.liveOwners(o)
	return len(live) < len(o.Owners) || slices.ContainsFunc(live, (*Object).Foreground)
}

// cure returns the write that would move an object whose deletion has begun.
func (p *planner) cure(v *Verdict) (Step, bool) {
	overdue := p.Now.Sub(v.DeletionTimestamp)
	named := slices.ContainsFunc(v.Finalizers, func(name string) bool { return slices.Contains(p.RemoveFinalizers, name) })
	switch {
	case v.Foreground() && !p.awaitsDependents(v.Object):
		return p.collectorsStep(v, Free), true
	case v.Kind == Pod && v.GracePeriod == 0 && len(v.Finalizers) == 0:
		// Kubernetes 1.18 marks an unscheduled pod as deleted, and then trips over the precondition
		// that its own mark has outdated. Nothing else would finish that delete.
		return p.collectorsStep(v, Delete), true
	case tiedByOwnerNameOnly(p, v.Object, v.Proof):
	case v.Kind == Pod && v.GracePeriod > 0 && p.ForcePods && overdue > time.Second && !v.Orphaning():
		return p.newStep(v, Force), true
	case named && overdue >= FinalizerGrace:
		return p.newStep(v, Unfinalize), true
	}
	return Step{}, false
}

// awaitsDependents does not count dependents made since the deletion began, because some
// controllers replace them without end, nor those that are waiting for another owner or that only the collector may delete.
func (p *planner) awaitsDependents(owner *Object) bool {
	return !p.complete(owner.Namespace, companions[owner.Kind]...) || slices.ContainsFunc(p.dependents[owner.UID], func(dependent *Object) bool {
		verdict := p.verdicts[dependent.UID]
		return verdict != nil && (verdict.Fate == Goes || (verdict.Going() && dependent.Deleting())) && !dependent.Created.After(owner.DeletionBegan()) &&
			(dependent.Deleting() || p.released(dependent)) && !p.owns(dependent, owner.UID)
	})
}
