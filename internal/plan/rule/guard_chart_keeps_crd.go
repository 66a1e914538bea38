package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// ChartKeepsCRD stands in for KeepPolicy.
var ChartKeepsCRD = Guard{
	Name: "ChartKeepsCRD", Reasons: []reason.Reason{reason.KeepPolicy}, LiftedBy: "`--delete-all`, if it holds nothing that stays",
	Doc: "A CRD on which the chart itself put `helm.sh/resource-policy`.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		if !c.Proof.Is(facts.LiftsKeepPolicy) {
			return facts.Objection{}, false
		}
		objection := hasPolicy
		if contents := f.Contents(c.Object); contents.Any() {
			objection.Detail += ", and " + contents.String()
			return objection, true
		}
		objection.Flags = optin.All
		return objection, !f.Run.DeleteKeptCRDs
	},
}
