package plan

import (
	"maps"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// AwaitedListing returns a listing that has failed, and without which a run had better not begin, as the next try may
// have it. Any object that goes can own a claim, and someone else's object can have the name of a due hook.
func (p *Plan) AwaitedListing() (kube.Scope, bool) {
	failed := p.planner.Cluster.ListingFailed
	for _, v := range p.Verdicts {
		scope := kube.Scope{Kind: kube.Claim, Namespace: v.Namespace}
		if v.Proof.Is(facts.InManifest) && !v.Deleting() && !p.planner.DeletesData(v.Namespace) && failed(scope) {
			return scope, true
		}
	}
	for _, ref := range slices.SortedFunc(maps.Keys(p.planner.Run.DueHooks), kube.Ref.Compare) {
		if failed(ref.Scope()) {
			return ref.Scope(), true
		}
	}
	return kube.Scope{}, false
}
