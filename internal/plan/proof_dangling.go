package plan

import "slices"

// dangling proves an object that the collector should have deleted: its owners are all gone.
func dangling(v view, o *Object) (Proof, bool) {
	holds := func(owner Owner) bool { return v.ownerExists(owner) && !v.ownerIgnored(v.byUID(owner.UID)) }
	if len(o.Owners) == 0 || slices.ContainsFunc(o.Owners, holds) {
		return NoProof, false
	}
	if o.Deleting() && !o.Foreground() && !v.traced(o.UID) && tiedByOwnerNameOnly(v, o, ProofDangling) {
		return NoProof, false // the collector has done its part, and what is left would take force
	}
	all := true
	for _, owner := range o.Owners { // no early end: each unknown owner leaves its question
		all = (v.ownerExists(owner) || v.ownerGone(o, owner)) && all
	}
	return ProofDangling, all
}
