package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// ClaimOfShedSet is ClaimOfKeptSet for a prune, which has nothing to say of the sets that run.
var ClaimOfShedSet = Mention{
	Name: "ClaimOfShedSet", Reasons: []reason.Reason{reason.Data},
	Doc: "In a prune, a claim of a StatefulSet that only earlier revisions list. A rollback would mount it again.",
	Finds: func(f *facts.Facts, o *kube.Object, _ Ask) (facts.Objection, bool) {
		if o.Kind != kube.Claim {
			return facts.Objection{}, false
		}
		set, found := f.SetOf(o, func(set facts.StatefulSet) bool {
			listing, listed := f.Release.Manifest[set.Ref]
			return listed && !listing.Latest && !set.Theirs
		})
		return facts.Objection{Reason: reason.Data, Detail: "holds data of " + set.Ref.String() + ", which a rollback would bring back"}, found
	},
}
