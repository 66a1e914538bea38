package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Finished holds although an owner stays, as the GitRepo of Fleet's Jobs does.
var Finished = Proof{
	Name:  "Finished",
	Doc:   "It is a succeeded Job that [`sweep --jobs`](sweep.md#finished-jobs) selects.",
	Gives: facts.Proof{Reason: reason.Finished, Traits: facts.HasRun | facts.IgnoresOwners | facts.Routine},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return o.Kind == kube.Job && !o.Succeeded.IsZero() && f.Run.Jobs && (f.Run.JobSelector == nil || f.Run.JobSelector.Matches(o.Labels))
	},
}
