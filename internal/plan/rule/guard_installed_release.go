package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// InstalledRelease is OtherRelease for a sweep of everything.
var InstalledRelease = Guard{
	Name: "InstalledRelease", Reasons: []reason.Reason{reason.OtherRelease},
	Doc: "An object whose Helm annotations name a release, unless the records show that no installed release lists it.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		owner, annotated := c.HelmRelease()
		if !annotated || kube.InheritsAnnotations(c.Object) || c.Proof.Is(facts.HasRun) { // WouldRerun judges finished Jobs
			return facts.Objection{}, false
		}
		if other := f.Others.ThatLists(c.Ref); other != nil {
			return belongsTo("is also listed by %s", other.ReleaseID)
		}
		if !f.Others.Known(owner) {
			return belongsTo("may be listed by %s, whose record could not be read", owner)
		}
		return facts.Objection{}, false
	},
}
