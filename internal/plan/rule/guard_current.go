package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Current is what makes a prune safe after a failed upgrade, when the latest revision is not the one that runs.
var Current = Guard{
	Name: "Current", Reasons: []reason.Reason{reason.InUse},
	Doc: "An object that the deployed revision, or a later one, lists.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		return facts.Objection{Reason: reason.InUse, Detail: "is in the deployed revision, or a later one", Firm: true}, f.Release.ListedNow(c.Object)
	},
}
