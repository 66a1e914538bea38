package plan

import (
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// ownsGuarded keeps an object if deleting it would make the collector take something, at any depth,
// that one of these guards keeps or that a pod which stays has mounted. An example is a hook that is
// a database's custom resource, and owns the database's claims.
func ownsGuarded(guards ...guard) guard {
	return func(v view, o *Object, _ Proof) (Objection, bool) {
		if v.shields(o) {
			return Objection{}, false
		}
		var dependents []*Object
		taken := sets.New(o.UID)
		v.walk([]*Object{o}, func(dependent *Object) bool {
			dependents = append(dependents, dependent)
			taken.Insert(dependent.UID)
			return !v.shields(dependent)
		})
		sortByRef(dependents)
		for _, dependent := range dependents {
			objection, guarded := keepsDependent(v, dependent, guards)
			if !guarded {
				objection, guarded = mountedByPodThatStays(v, dependent, func(pod types.UID) bool { return taken.Has(pod) || v.goes(pod) })
			}
			if guarded {
				return Objection{Reason: objection.Reason, Detail: "owns " + dependent.String() + ", which " + objection.Detail, Flag: objection.Flag}, true
			}
		}
		return Objection{}, false
	}
}

// keepsDependent asks the guards about a dependent by the proof that it has in its own right, if it has one.
func keepsDependent(v view, dependent *Object, guards []guard) (Objection, bool) {
	if proof, listed := manifest(v, dependent); listed && proof == ProofManifest {
		return firstObjection(v, dependent, proof, otherRelease, keepPolicy)
	}
	if proof, isHook := hook(v, dependent); isHook {
		return firstObjection(v, dependent, proof, guards...)
	}
	return firstObjection(v, dependent, ProofDescendant, guards...)
}
