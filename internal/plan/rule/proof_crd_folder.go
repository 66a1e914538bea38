package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// CRDFolder holds without --delete-crds too, so that the guard Shared lists the object as kept.
var CRDFolder = Proof{
	Name:  "CRDFolder",
	Doc:   "Helm created it from a `crds/` folder of the chart, whatever its kind.",
	Gives: facts.Proof{Reason: reason.Requested, Traits: facts.ByFlag | facts.LeftOnPurpose | facts.RestsOnRecords},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return f.InstalledFromCRDFolder(o)
	},
}
