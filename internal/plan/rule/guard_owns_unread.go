package rule

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// OwnsUnread leaves CRDs and Namespaces to the check of their contents.
var OwnsUnread = Guard{
	Name: "OwnsUnread", Reasons: []reason.Reason{reason.Data},
	Doc: "An object that could own a claim, Secret or ConfigMap [which cannot be read](safety-reference.md#what-could-not-be-read), or anything of a " +
		"built-in kind whose listing has failed.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		if c.Proof.Is(facts.HelmDeletes|facts.OwnerGoes) || kube.IsContainer(c.Kind) || f.Shields(c.Object) {
			return facts.Objection{}, false
		}
		unread := slices.DeleteFunc(f.Cluster.FailedKinds(c.Namespace), kube.Custom)
		if !c.Proof.Is(facts.OwedByCollector) || !slices.Contains(kube.CommonLeftovers, c.Kind) { // those must go for a user who may list little more than pods
			unread = append(unread, unreadDataKinds(f, c.Object, c.Proof)...)
		}
		if len(unread) == 0 {
			return facts.Objection{}, false
		}
		return facts.Objection{Reason: reason.Data, Detail: "may own data: " + f.CouldNotList(unread, c.Namespace)}, true
	},
}

// unreadDataKinds returns the kinds that could hide data which the object owns.
func unreadDataKinds(f *facts.Facts, o *kube.Object, proof facts.Proof) (unread []kube.Kind) {
	claims, listed := f.Cluster.ClaimsWithinReachOf(o)
	if !listed {
		return []kube.Kind{kube.Claim}
	}
	for _, claim := range claims {
		unread = append(unread, f.Cluster.UnreadOwnerKinds(claim)...)
	}
	if proof.Is(facts.Routine) {
		return slices.DeleteFunc(unread, kube.Custom)
	}
	if o.Namespace == "" {
		return unread
	}
	for _, kind := range []kube.Kind{kube.Secret, kube.ConfigMap} {
		if f.Cluster.Ask(kube.Scope{Kind: kind, Namespace: o.Namespace}); !f.Cluster.Complete(o.Namespace, kind) {
			unread = append(unread, kind)
		}
	}
	return unread
}
