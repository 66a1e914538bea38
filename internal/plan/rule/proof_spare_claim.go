package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// SpareClaim is what scaling a StatefulSet down leaves.
var SpareClaim = Proof{
	Name:  "SpareClaim",
	Doc:   "It is a claim beyond both the live and the manifest's replicas of one of the release's StatefulSets, neither of which is zero.",
	Gives: facts.Proof{Reason: reason.Claim, Traits: facts.MadeBySet | facts.BeyondReplicas | facts.RestsOnRecords},
	Holds: func(f *facts.Facts, o *kube.Object) bool { return f.IsSpareClaim(o) },
}
