package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// EndedOrphan is Tracked for a run that has no manifests to go by.
var EndedOrphan = Proof{
	Name:  "EndedOrphan",
	Doc:   "It is a finished Pod or Job with no owner that has the release's tracking label, and no live workload has that label.",
	Gives: asTracked,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return f.IsLabelledOrphan(o) && f.HasEnded(o)
	},
}

// RunningOrphan needs a flag, because nothing shows whether the uninstall was meant to leave orphans.
var RunningOrphan = Proof{
	Name:  "RunningOrphan",
	Doc:   "It is such a Pod, ReplicaSet or Job that has not finished.",
	Gives: facts.Proof{Reason: reason.Abandoned, Traits: facts.Listed | facts.RestsOnLabels, Needs: optin.Abandoned},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return f.IsLabelledOrphan(o) && !f.HasEnded(o)
	},
}
