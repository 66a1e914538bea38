package plan

import (
	"fmt"
	"slices"
)

func belongsTo(format string, id ReleaseID) (Objection, bool) {
	return Objection{Reason: ReasonOtherRelease, Detail: fmt.Sprintf(format, id), marked: true}, true
}

// otherRelease keeps an object that is annotated for another release, or that another release lists.
// If two releases list an object, the one that its annotations name may delete it.
func otherRelease(v view, o *Object, proof Proof) (Objection, bool) {
	release := v.release()
	if owner, annotated := o.HelmRelease(); annotated && !inheritsAnnotations(o) {
		if release.annotatedForOther(o) {
			return belongsTo("belongs to %s", owner)
		}
		if release.annotatedOn(o) {
			return Objection{}, false
		}
	}
	if _, created := v.createdHook(o.UID); created && proof == ProofHookPolicy {
		return Objection{}, false
	}
	if other := otherWithSameSubchart(v, o); other != nil {
		return belongsTo("may be needed by %s, which has the same chart or subchart", other.ReleaseID)
	}
	if other := otherThatLists(v, o); other != nil && proof != ProofFinished { // wouldRerun tells a manifest's Job from a hook
		return belongsTo("is also listed by %s", other.ReleaseID)
	}
	if len(o.Owners) == 0 && proof != ProofDescendant && proof != NoProof {
		for _, other := range v.otherReleases() {
			if other.Corrupt && other.StorageNamespace == release.StorageNamespace {
				return belongsTo("may be listed by %s, whose record could not be read", other.ReleaseID)
			}
		}
	}
	return Objection{}, false
}

func otherThatLists(v view, o *Object) *Inventory {
	if other := v.listedByOther(o.Ref); other != nil || o.GenerateName == "" || len(o.Owners) > 0 {
		return other
	}
	for _, other := range v.otherReleases() {
		if _, isHook := other.hookOf(o); isHook {
			return other
		}
	}
	return nil
}

// installedRelease is otherRelease for a sweep of everything. It keeps an object whose annotations
// name a release, unless the records show that no installed release lists it.
func installedRelease(v view, o *Object, proof Proof) (Objection, bool) {
	owner, annotated := o.HelmRelease()
	if !annotated || inheritsAnnotations(o) || proof == ProofFinished { // wouldRerun judges finished Jobs
		return Objection{}, false
	}
	if other := v.listedByOther(o.Ref); other != nil {
		return belongsTo("is also listed by %s", other.ReleaseID)
	}
	if !releaseKnown(v, owner) {
		return belongsTo("may be listed by %s, whose record could not be read", owner)
	}
	return Objection{}, false
}

// releaseKnown reports whether the records tell what the release lists, or that it is not installed.
// The records of one namespace say nothing of a release in another.
func releaseKnown(v view, id ReleaseID) bool {
	return v.recordsRead(id.Namespace) &&
		!slices.ContainsFunc(v.otherReleases(), func(other *Inventory) bool { return other.Corrupt && other.Name == id.Name })
}
