package facts

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// DataAtRisk is data that Kubernetes would delete along with an object which plain Helm deletes.
type DataAtRisk struct {
	Taker *kube.Object
	// Storage is the claim or volume. It is nil if Taker may own one that could not be read.
	Storage *kube.Object
}

func (r DataAtRisk) String() string {
	if r.Storage == nil {
		return "may own a claim, and that could not be checked"
	}
	size := "of unknown size"
	if r.Storage.Spec != nil && r.Storage.Spec.Storage != nil {
		size = cmp.Or(r.Storage.Spec.Storage.Size, size)
	}
	return "would take " + r.Storage.Qualified() + " (" + size + ") with it"
}

// FindDataAtRisk needs the finished set of what goes, because the collector takes a claim only if all its owners do.
func (f *Facts) FindDataAtRisk() map[types.UID][]DataAtRisk {
	found, deletesManifest := map[types.UID][]DataAtRisk{}, false
	for o, proof := range f.Run.Going() {
		uid := o.UID
		if proof.Is(InManifest) && !o.Deleting() {
			deletesManifest = true
			if kube.Custom(o.Kind) && !f.DeletesData(o.Namespace) && !f.Run.OnTrial && f.mayOwnUnseenClaim(o) {
				found[uid] = append(found[uid], DataAtRisk{Taker: o})
			}
		}
		if len(o.Owners) == 0 || !f.NeedsDeleteData(o) {
			continue
		}
		for above := range f.Cluster.Ancestors(o) {
			if owner := f.Cluster.ByUID(above); owner != o && f.Run.Goes(above) && f.Run.ProofOf(above).Is(HelmDeletes) && !owner.Deleting() {
				found[above] = append(found[above], DataAtRisk{Taker: owner, Storage: o})
			}
		}
	}
	if deletesManifest {
		for _, o := range f.unreadClaimOwners() {
			found[o.UID] = append(found[o.UID], DataAtRisk{Taker: o})
		}
	}
	for risks := range maps.Values(found) {
		slices.SortFunc(risks, CompareRisks)
	}
	return found
}

// unreadClaimOwners returns the objects of the latest manifest that could not be read, where a bound claim has an unread
// owner of their kind. They have a name and no UID.
func (f *Facts) unreadClaimOwners() (owners []*kube.Object) {
	for ref, listing := range f.Release.Manifest {
		if !listing.Latest || listing.Keep || f.Run.Cascade == metav1.DeletePropagationOrphan || !f.Cluster.NameUnread(ref) {
			continue
		}
		o := &kube.Object{Ref: ref}
		if claims, _ := f.Cluster.ClaimsWithinReachOf(o); slices.ContainsFunc(claims, func(claim *kube.Object) bool {
			return slices.Contains(f.Cluster.UnreadOwnerKinds(claim), ref.Kind) && f.NeedsDeleteData(claim)
		}) {
			owners = append(owners, o)
		}
	}
	return owners
}

// mayOwnUnseenClaim is asked of custom resources, whose operators commonly give them claims.
func (f *Facts) mayOwnUnseenClaim(o *kube.Object) bool {
	if f.Shields(o) || f.Run.Cascade == metav1.DeletePropagationOrphan {
		return false
	}
	claims, listed := f.Cluster.ClaimsWithinReachOf(o)
	return !listed || slices.ContainsFunc(claims, func(claim *kube.Object) bool {
		return len(f.Cluster.UnreadOwnerKinds(claim)) > 0 && f.NeedsDeleteData(claim)
	})
}

func CompareRisks(a, b DataAtRisk) int {
	return cmp.Or(a.Taker.Compare(b.Taker.Ref), cmp.Compare(a.String(), b.String()))
}
