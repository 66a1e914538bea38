package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// KeepPolicy does not hold for the release that verify has installed.
var KeepPolicy = Guard{
	Name: "KeepPolicy", Reasons: []reason.Reason{reason.KeepPolicy},
	Doc: "An object that has `helm.sh/resource-policy`, either live or in the newest revision that lists it, and whatever that object owns.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		return hasPolicy, f.HasKeepPolicy(c.Object) && !f.Run.Disposable
	},
}

var hasPolicy = facts.Objection{Reason: reason.KeepPolicy, Detail: "has helm.sh/resource-policy", Firm: true}
