package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// orphaned keeps former dependents that were meant to outlive their owner: all of them under
// --cascade orphan, and otherwise those that this run saw an orphan finalizer set free.
func orphaned(v view, o *Object, proof Proof) (Objection, bool) {
	_, annotated := o.HelmRelease()
	byLabel := proof == ProofTracked || (proof == ProofAbandoned && (!annotated || !hasHelmAsManager(v, o)))
	dependent := proof == ProofDangling || byLabel || (proof == ProofDescendant && len(o.Owners) > 0)
	switch {
	case !dependent:
		return Objection{}, false
	case cascadeOrphans(v, o):
		return Objection{Reason: ReasonOrphaned, Detail: "is a dependent, and --cascade is orphan"}, true
	}
	return Objection{Reason: ReasonOrphaned, Detail: "was a dependent of an object with the orphan finalizer"}, v.wasOrphaned(o.UID)
}

// shields is false if the collector will delete the object in the foreground, because that replaces the orphan
// finalizer. It does so when one of the object's owners is deleted in the foreground, at any depth.
func (p *planner) shields(o *Object) bool {
	if !o.orphansDependents() || o.Deleting() {
		return o.orphansDependents()
	}
	seen := sets.New(o.UID)
	for owners := p.liveOwners(o); len(owners) > 0; owners = owners[1:] {
		if owner := owners[0]; !seen.Has(owner.UID) {
			_, isHook := p.Release.hookOf(owner)
			byFlag := p.Cascade == metav1.DeletePropagationForeground && !owner.Deleting() && (isHook || p.Release.Lists(owner.Ref) || p.Release.annotatedOn(owner))
			byFinalizer := len(owner.Owners) > 0 && slices.Contains(owner.Finalizers, metav1.FinalizerDeleteDependents)
			if byFlag || byFinalizer || owner.Foreground() {
				return false
			}
			seen.Insert(owner.UID)
			owners = append(owners, p.liveOwners(owner)...)
		}
	}
	return true
}

// cascadeOrphans reports whether --cascade orphan covers the object. As under Helm, it does not cover
// the pods of a hook that its delete policy removes.
func cascadeOrphans(v view, o *Object) bool {
	return v.options().Cascade == metav1.DeletePropagationOrphan &&
		(len(o.Owners) == 0 || slices.ContainsFunc(o.Owners, func(owner Owner) bool { return v.proofOf(owner.UID) != ProofHookPolicy }))
}
