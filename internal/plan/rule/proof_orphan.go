package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// EndedOrphan is Tracked for a run that has no manifests to go by. What has Helm's annotations is of a manifest, and is left to
// Abandoned: if the release has only lost its record, its next upgrade would run that Job again.
var EndedOrphan = Proof{
	Name: "EndedOrphan",
	Doc: "It is a finished Pod or Job that has the release's tracking label, but neither an owner nor Helm's annotations, and no live workload " +
		"has that label.",
	Gives: asTracked,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		_, annotated := o.HelmRelease()
		return !annotated && f.IsLabelledOrphan(o) && f.HasEnded(o)
	},
}

// RunningOrphan needs a flag, because nothing shows whether the uninstall was meant to leave orphans.
var RunningOrphan = Proof{
	Name:  "RunningOrphan",
	Doc:   "It is a Pod, ReplicaSet or Job that has not finished, and has that label but no owner, and no live workload has the label.",
	Gives: facts.Proof{Reason: reason.Abandoned, Traits: facts.Listed | facts.RestsOnLabels, Needs: optin.Abandoned},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return f.IsLabelledOrphan(o) && !f.HasEnded(o)
	},
}
