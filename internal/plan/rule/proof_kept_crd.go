package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// KeptCRD is for charts that protect their users' objects, so the guard ChartKeepsCRD lets --delete-all take a CRD that
// has none. A policy that someone added to the live CRD is not the chart's, and gets no such proof.
var KeptCRD = Proof{
	Name:  "KeptCRD",
	Doc:   "It is a CRD on which the chart itself put `helm.sh/resource-policy`.",
	Gives: facts.Proof{Reason: reason.Requested, Traits: facts.LiftsKeepPolicy | facts.RestsOnRecords},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		release := f.Release
		return o.Kind == kube.CRD && ((release.Manifest[o.Ref].Keep && release.AnnotatedOn(o)) ||
			(release.Hooks[o.Ref].Keep && f.IsHookThatRan(o)) || (release.KeptInCRDFolder.Has(o.Ref) && f.InstalledFromCRDFolder(o)))
	},
}
