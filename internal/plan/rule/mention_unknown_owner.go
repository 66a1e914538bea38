package rule

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// UnknownOwner keeps a sweep from calling clean what it could not judge.
var UnknownOwner = Mention{
	Name: "UnknownOwner", Reasons: []reason.Reason{reason.LiveOwner},
	Doc: "An object that may be dangling, but whose owner could not be looked up.",
	Finds: func(f *facts.Facts, o *kube.Object, ask Ask) (facts.Objection, bool) {
		if len(o.Owners) == 0 || f.Run.Closed || slices.ContainsFunc(o.Owners, f.Cluster.OwnerExists) {
			return facts.Objection{}, false
		}
		return ask(noProof)
	},
}
