package plan

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// DataAtRisk is data that Kubernetes would delete along with an object which plain Helm deletes.
type DataAtRisk struct {
	Taker *Object
	// Storage is the claim or volume. It is nil if Taker may own one that could not be read.
	Storage *Object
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

// takesData keeps the owners that findDataAtRisk has found. An uninstall that has yet to begin is refused.
func takesData(v view, o *Object, _ Proof) (Objection, bool) {
	risks := v.risksOf(o.UID)
	if len(risks) == 0 {
		return Objection{}, false
	}
	return Objection{Reason: ReasonData, Detail: risks[0].String(), Flag: dataObjection.Flag, blocks: true}, true
}

// findDataAtRisk needs the finished set of what goes, because the collector takes a claim only if all its owners do.
func (p *planner) findDataAtRisk() map[types.UID][]DataAtRisk {
	found, deletesManifest := map[types.UID][]DataAtRisk{}, false
	for uid, proof := range p.going {
		o := p.Objects[uid]
		if proof == ProofManifest && !o.Deleting() {
			deletesManifest = true
			if Custom(o.Kind) && !deletesData(p, o.Namespace) && !p.OnTrial && mayOwnUnseenClaim(p, o) {
				found[uid] = append(found[uid], DataAtRisk{Taker: o})
			}
		}
		if len(o.Owners) == 0 || !needsDeleteData(p, o) {
			continue
		}
		for above := range p.ancestors(o) {
			if owner := p.Objects[above]; owner != o && p.goes(above) && p.going[above].helmDeletes() && !owner.Deleting() {
				found[above] = append(found[above], DataAtRisk{Taker: owner, Storage: o})
			}
		}
	}
	if deletesManifest {
		for _, o := range p.unreadClaimOwners() {
			found[o.UID] = append(found[o.UID], DataAtRisk{Taker: o})
		}
	}
	for risks := range maps.Values(found) {
		slices.SortFunc(risks, compareRisks)
	}
	return found
}

// unreadClaimOwners returns the objects of the latest manifest that could not be read, where a bound claim has an unread
// owner of their kind. They have a name and no UID.
func (p *planner) unreadClaimOwners() (owners []*Object) {
	for ref, listing := range p.Release.Manifest {
		if !listing.Latest || listing.Keep || p.Cascade == metav1.DeletePropagationOrphan || !p.nameUnread(ref) {
			continue
		}
		o := &Object{Ref: ref}
		if claims, _ := p.claimsWithinReachOf(o); slices.ContainsFunc(claims, func(claim *Object) bool {
			return slices.Contains(p.unreadOwnerKinds(claim), ref.Kind) && needsDeleteData(p, claim)
		}) {
			owners = append(owners, o)
		}
	}
	return owners
}

// mayOwnUnseenClaim is asked of custom resources, whose operators commonly give them claims.
func mayOwnUnseenClaim(v view, o *Object) bool {
	if v.shields(o) || v.options().Cascade == metav1.DeletePropagationOrphan {
		return false
	}
	claims, listed := v.claimsWithinReachOf(o)
	return !listed || slices.ContainsFunc(claims, func(claim *Object) bool {
		return len(v.unreadOwnerKinds(claim)) > 0 && needsDeleteData(v, claim)
	})
}

func compareRisks(a, b DataAtRisk) int {
	return cmp.Or(a.Taker.Compare(b.Taker.Ref), cmp.Compare(a.String(), b.String()))
}
