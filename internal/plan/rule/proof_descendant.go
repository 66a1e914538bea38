package rule

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Descendant has only to find what an owner that has gone left behind. The planner follows live owners down by itself.
var Descendant = Proof{
	Name: "Descendant",
	Doc: "Its owner references lead, by UID, to an object that has a proof. A Service's Endpoints and a ServiceAccount's token count too, " +
		"although they have no owner reference.",
	Gives: asDescendant,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		if len(o.Owners) == 0 {
			return endpointsOfGoingService(f, o) || tokenOfGoingAccount(f, o)
		}
		if f.Run.Trace(o.UID).Proof.Is(facts.IgnoresOwners) {
			return false // it keeps that proof, as this one would be void while another owner stays
		}
		return slices.ContainsFunc(o.Owners, func(owner kube.Owner) bool {
			return f.Run.Traced(owner.UID) && f.Cluster.ByUID(owner.UID) == nil && f.OwnerGone(o, owner)
		})
	},
}

var asDescendant = facts.Proof{Reason: reason.Descendant, Traits: facts.OwnerGoes | facts.FollowsOwner | facts.OwedByCollector}

func endpointsOfGoingService(f *facts.Facts, o *kube.Object) bool {
	if o.Kind != kube.Endpoints {
		return false
	}
	_, traced := f.Run.TraceByName(kube.ServiceOf(o))
	return (traced || f.Cluster.ByName(kube.ServiceOf(o)) != nil) && f.ServiceGoes(kube.ServiceOf(o))
}

func tokenOfGoingAccount(f *facts.Facts, o *kube.Object) bool {
	account := types.UID(o.Annotations[kube.ServiceAccountUID])
	return o.Kind == kube.Secret && account != "" && (f.Run.Goes(account) || (f.Run.Traced(account) && f.Cluster.SeenToGo(account)))
}
