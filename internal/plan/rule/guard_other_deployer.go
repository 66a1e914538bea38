package rule

import (
	"fmt"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// OtherDeployer goes by the table of marks in the package kube.
var OtherDeployer = Guard{
	Name: "OtherDeployer", Reasons: []reason.Reason{reason.OtherDeployer},
	Doc: "An object that [another tool tracks, or has marked as not to be deleted](safety-reference.md#other-deployers).",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		if expiredByThisRun(f, c) || kube.CopiesMarks(c.Object) {
			return facts.Objection{}, false
		}
		for _, mark := range c.DeployerMarks() {
			// A chart that keeps its CRDs often says so to Argo CD as well, and --delete-all lifts both.
			if mark.Meaning == kube.DoNotDelete && (!c.Proof.Is(facts.LiftsKeepPolicy) || !f.ChartHasMark(c.Object, mark.Mark)) {
				return facts.Objection{Reason: reason.OtherDeployer, Detail: fmt.Sprintf("has %s's mark %s: %s", mark.Tool, mark.Key, mark.Item), Firm: true}, true
			}
		}
		return f.TrackedByDeployer(c.Object)
	},
}
