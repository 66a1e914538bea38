package plan

import (
	"slices"
	"time"
)

// Action is a write that a plan allows.
type Action int

const (
	// Delete deletes the object, if it has not changed since it was read.
	Delete Action = iota
	// Free deletes again, in the background, an object that is stuck in foreground deletion.
	Free
	// Force deletes a pod without waiting for its node.
	Force
	// Unfinalize removes the finalizers that the user named.
	Unfinalize
)

// FinalizerGrace is how long a controller gets before a finalizer of its counts as stuck.
const FinalizerGrace = 3 * time.Second

// Step is one write to send.
type Step struct {
	*Verdict
	Action Action
	Owed   bool // this is the collector's work, so it gets its chance first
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

// Pending returns the objects of this stage and the earlier ones that have yet to go.
func (p *Plan) Pending(stage Stage) []*Verdict {
	return slices.DeleteFunc(slices.Clone(p.Verdicts), func(v *Verdict) bool { return !v.Going() || v.Stage > stage })
}

func (p *planner) step(v *Verdict, stage Stage) (Step, bool) {
	switch {
	case v.Fate != Goes && (v.Fate != Taken || !v.Deleting()):
		return Step{}, false
	case v.Deleting():
		return p.cure(v)
	case !p.followsOwner(v) && v.Stage <= stage:
		return Step{Verdict: v, Action: Delete}, true
	case IsContainer(v.Kind) && v.Stage > stage:
		return Step{}, false
	}
	return Step{Verdict: v, Action: Delete, Owed: true}, (len(v.Owners) > 0 || p.followsOwner(v)) && p.released(v.Object)
}

// released reports whether no owner holds the object any more. An owner that is terminating still
// does, because its controller may need the object to finish. Objects that own each other would
// wait for ever, so there the owner gives way.
func (p *planner) released(o *Object) bool {
	return !slices.ContainsFunc(p.liveOwners(o), func(owner *Object) bool {
		return !owner.Foreground() && (!p.owns(o, owner.UID) || !p.partlyReleased(o))
	})
}

func (p *planner) partlyReleased(o *Object) bool {
	live := p.liveOwners(o)
	return len(live) < len(o.Owners) || slices.ContainsFunc(live, (*Object).Foreground)
}

// cure returns the write that would move an object whose deletion has begun.
func (p *planner) cure(v *Verdict) (Step, bool) {
	overdue := p.Now.Sub(v.Deadline)
	named := slices.ContainsFunc(v.Finalizers, func(name string) bool { return slices.Contains(p.RemoveFinalizers, name) })
	switch {
	case v.Foreground() && !p.awaitsDependents(v.Object):
		return Step{Verdict: v, Action: Free, Owed: true}, true
	case v.Kind == Pod && v.Grace == 0 && len(v.Finalizers) == 0:
		// Kubernetes 1.18 marks an unscheduled pod as deleted, and then trips over the precondition
		// that its own mark has outdated. Nothing else would finish that delete.
		return Step{Verdict: v, Action: Delete, Owed: true}, true
	case p.doubtful(v.Object, v.Reason):
	case v.Kind == Pod && v.Grace > 0 && p.ForcePods && overdue > time.Second && !v.Orphaning():
		return Step{Verdict: v, Action: Force}, true
	case named && overdue >= FinalizerGrace:
		return Step{Verdict: v, Action: Unfinalize}, true
	}
	return Step{}, false
}

// awaitsDependents does not count dependents made since the deletion began, because some
// controllers replace them without end, nor those that are waiting for another owner.
func (p *planner) awaitsDependents(owner *Object) bool {
	return !p.allComplete(companions[owner.Kind], owner.Namespace) || slices.ContainsFunc(p.dependents[owner.UID], func(dependent *Object) bool {
		verdict := p.verdicts[dependent.UID]
		return verdict != nil && verdict.Going() && !dependent.Created.After(owner.DeletionBegan()) &&
			(dependent.Deleting() || p.released(dependent)) && !p.owns(dependent, owner.UID)
	})
}
