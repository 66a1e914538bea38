package facts

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// ClaimBasis is why another release may count an object as its own.
type ClaimBasis int

const (
	// Unclaimed means that no other release is known to.
	Unclaimed ClaimBasis = iota
	// AnnotatedForThis means that the object's annotations name the release in hand, which outweighs another's listing.
	AnnotatedForThis
	// AnnotatedForOther means that they name the other release.
	AnnotatedForOther
	// SameSubchart means that the other release would have installed the object from crds/, had it not been there.
	SameSubchart
	// ListedByOther means that its manifests, hooks or crds/ folder have the object.
	ListedByOther
)

// OtherClaim returns the strongest basis, and the release that has it.
func (f *Facts) OtherClaim(o *kube.Object) (ClaimBasis, kube.ReleaseID) {
	owner, annotated := o.HelmRelease()
	switch annotated = annotated && !kube.InheritsAnnotations(o); {
	case annotated && f.Release.AnnotatedForOther(o):
		return AnnotatedForOther, owner
	case annotated && f.Release.AnnotatedOn(o):
		return AnnotatedForThis, owner
	}
	if other := f.otherWithSameSubchart(o); other != nil {
		return SameSubchart, other.ReleaseID
	}
	if other := f.Others.ThatHas(o); other != nil {
		return ListedByOther, other.ReleaseID
	}
	return Unclaimed, kube.ReleaseID{}
}
