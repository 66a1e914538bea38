package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Lease goes on holding when the pod gives the Lease up on its way out, and stops when somebody else takes it.
var Lease = Proof{
	Name:  "Lease",
	Doc:   "It is a Lease that [one of the release's pods holds](safety-reference.md#leases), and is no older than the release.",
	Gives: facts.Proof{Reason: reason.Lease, Traits: facts.MadeAtRunTime},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		if o.Kind != kube.Lease || len(o.Owners) > 0 || o.Spec == nil || o.Spec.Lock == nil || !f.Release.NoOlder(o) {
			return false
		}
		if trace := f.Run.Trace(o.UID); o.Spec.Lock.Holder == "" {
			return trace.Proof.Reason == reason.Lease || trace.Journaled
		}
		return f.HeldByPodThatGoes(o)
	},
}
