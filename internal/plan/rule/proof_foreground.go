package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Foreground waits for the collector.
var Foreground = Proof{
	Name:  "Foreground",
	Doc:   "Someone has deleted it already, and it is stuck in foreground deletion.",
	Gives: facts.Proof{Reason: reason.Foreground, Traits: facts.OwedByCollector | facts.IgnoresOwners | facts.Routine},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return o.Foreground()
	},
}
