package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// orphaned keeps former dependents that were meant to outlive their owner: all of them under
// --cascade orphan, and otherwise those that this run saw an orphan finalizer set free.
func orphaned(v view, o *Object, proof Proof) (Objection, bool) {
	dependent := proof == ProofDangling || proof == ProofTracked || (proof == ProofDescendant && len(o.Owners) > 0)
	switch {
	case !dependent:
		return Objection{}, false
	case cascadeOrphans(v, o):
		return Objection{Reason: ReasonOrphaned, Detail: "is a dependent, and --cascade is orphan"}, true
	}
	return Objection{Reason: ReasonOrphaned, Detail: "was a dependent of an object with the orphan finalizer"}, v.wasOrphaned(o.UID)
}

// cascadeOrphans reports whether --cascade orphan covers the object. As under Helm, it does not cover
// the pods of a hook that its delete policy removes.
func cascadeOrphans(v view, o *Object) bool {
	return v.options().Cascade == metav1.DeletePropagationOrphan &&
		(len(o.Owners) == 0 || slices.ContainsFunc(o.Owners, func(owner Owner) bool { return v.proofOf(owner.UID) != ProofHookPolicy }))
}
