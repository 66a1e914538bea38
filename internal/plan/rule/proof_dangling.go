package rule

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Dangling is what the collector should have deleted.
var Dangling = Proof{
	Name:  "Dangling",
	Doc:   "All its owners are [confirmed gone](safety-reference.md#owners-that-are-gone).",
	Gives: asDangling,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		holds := func(owner kube.Owner) bool {
			return f.Cluster.OwnerExists(owner) && !f.OwnerIgnored(f.Cluster.ByUID(owner.UID))
		}
		if len(o.Owners) == 0 || slices.ContainsFunc(o.Owners, holds) {
			return false
		}
		if o.Deleting() && !o.Foreground() && !f.Run.Traced(o.UID) && f.TiedByOwnerNameOnly(o, asDangling) {
			return false // the collector has done its part, and what is left would take force
		}
		all := true
		for _, owner := range o.Owners { // no early end: each unknown owner leaves its question
			all = (f.Cluster.OwnerExists(owner) || f.OwnerGone(o, owner)) && all
		}
		return all
	},
}

var asDangling = facts.Proof{Reason: reason.Dangling, Traits: facts.FollowsOwner | facts.OwedByCollector}
