package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Data counts a Secret only while a claim that it may open stays.
var Data = Guard{
	Name: "Data", Reasons: []reason.Reason{reason.Data}, LiftedBy: "`--delete-data`",
	Doc: "[Data](safety-reference.md#data), and the Secrets that may open it.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		if f.DeletesData(c.Namespace) {
			return facts.Objection{}, false
		}
		return f.IsData(c.Object, c.Proof, func(claim *kube.Object) bool { return !f.Run.Goes(claim.UID) })
	},
}
