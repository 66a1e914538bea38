package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// ownerOfKept returns the guard that asks these others about what the collector would take after an object. An example is a
// Hook that owns a database's claims.
func ownerOfKept(guards ...Guard) Guard {
	return Guard{
		Name: "OwnerOfKept", Doc: "An object that [owns, at any depth](safety-reference.md#owners-of-guarded-objects), what another guard keeps. It gets that guard's reason.",
		Asks: guards,
		Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
			for _, dependent := range f.TakenWith(c.Object) {
				if objection, kept := FirstObjection(f, Candidate{dependent, ownProofOf(f, dependent)}, guards...); kept {
					return ownerOf(dependent, objection), true
				}
			}
			return facts.Objection{}, false
		},
	}
}

// ownProofOf returns the proof that a dependent has in its own right, if it has one.
func ownProofOf(f *facts.Facts, dependent *kube.Object) facts.Proof {
	switch {
	case f.InLatestManifest(dependent):
		return Manifest.Gives
	case f.IsHookThatRan(dependent):
		return asHook
	}
	return asDescendant
}

// ownerOf turns the objection to deleting a dependent into one to deleting its owner.
func ownerOf(dependent *kube.Object, objection facts.Objection) facts.Objection {
	return facts.Objection{
		Reason: objection.Reason, Detail: "owns " + dependent.String() + ", which " + objection.Detail, Flags: objection.Flags, User: objection.User,
	}
}
