package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// MayHoldData is Data for a sweep, which knows less.
var MayHoldData = Guard{
	Name: "MayHoldData", Reasons: []reason.Reason{reason.Data}, LiftedBy: "`--delete-data`",
	Doc: "Every claim, volume, Secret and custom resource.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		return facts.HoldsData, (kube.HoldsData(c.Kind) || kube.Custom(c.Kind)) && !f.DeletesData(c.Namespace)
	},
}
