package plan

import (
	"maps"
	"slices"
)

// AwaitedListing returns a listing that has failed, and without which a run had better not begin, as the next try may
// have it. Any object that goes can own a claim, and someone else's object can have the name of a due hook.
func (p *Plan) AwaitedListing() (Scope, bool) {
	failed := func(scope Scope) bool { return p.planner.Failed.Has(scope) && !p.planner.Complete(scope) }
	for _, v := range p.Verdicts {
		scope := Scope{Kind: Claim, Namespace: v.Namespace}
		if v.Proof == ProofManifest && !v.Deleting() && !deletesData(p.planner, v.Namespace) && failed(scope) {
			return scope, true
		}
	}
	for _, ref := range slices.SortedFunc(maps.Keys(p.planner.DueHooks), Ref.Compare) {
		if failed(ref.Scope()) {
			return ref.Scope(), true
		}
	}
	return Scope{}, false
}
