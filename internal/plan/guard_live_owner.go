package plan

import "k8s.io/apimachinery/pkg/types"

// liveOwner keeps an object that still has an owner, as the garbage collector would. It also keeps the
// dependents of an owner that goes without them, by --cascade orphan or by its orphan finalizer.
func liveOwner(v view, o *Object, proof Proof, going map[types.UID]Proof) (Objection, bool) {
	if alreadyDeleted(v, o) || proof.ignoresOwners() {
		return Objection{}, false
	}
	for _, owner := range o.Owners {
		live := v.byUID(owner.UID)
		_, goes := going[owner.UID]
		var state string
		switch {
		case goes && (v.shields(live) || cascadeOrphans(v, o)) && !proof.listed():
			state = "is deleted without its dependents"
		case goes, v.ownerIgnored(live), v.ownerGone(o, owner):
			continue
		case v.ownerExists(owner):
			state = "stays"
		default:
			state = "could not be looked up"
		}
		return Objection{Reason: ReasonLiveOwner, Detail: "is owned by " + owner.String() + ", which " + state}, true
	}
	return Objection{}, false
}
