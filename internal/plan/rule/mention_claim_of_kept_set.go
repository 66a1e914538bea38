package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// ClaimOfKeptSet finds what no owner reference leads to.
var ClaimOfKeptSet = Mention{
	Name: "ClaimOfKeptSet", Reasons: []reason.Reason{reason.Data, reason.OtherRelease, reason.InUse},
	Doc: "A claim of one of the release's StatefulSets that stays.",
	Finds: func(f *facts.Facts, o *kube.Object, _ Ask) (facts.Objection, bool) {
		if o.Kind != kube.Claim {
			return facts.Objection{}, false
		}
		set, found := f.SetOf(o, func(set facts.StatefulSet) bool {
			return f.Release.Lists(set.Ref) || (set.Live != nil && f.Run.Judged(set.Live.UID))
		})
		if found && set.Theirs {
			objection, _ := f.ClaimOfAnotherSet(o)
			return objection, true
		}
		return facts.Objection{Reason: reason.Data, Detail: "holds data of " + set.Ref.String()}, found
	},
}
