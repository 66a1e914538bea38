package rule

import (
	"cmp"

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Stray needs less than any proof, because listing an object deletes nothing.
var Stray = Mention{
	Name: "Stray", Reasons: []reason.Reason{reason.Unproven},
	Doc: "An object with no owner, and no older than the release, that the release names and could have made, whoever wrote it; " +
		"that the status of one of its custom resources names; or that is a copy, in another namespace, of what it generated.",
	Finds: func(f *facts.Facts, o *kube.Object, ask Ask) (facts.Objection, bool) {
		if !f.Release.IsStray(o) {
			return facts.Objection{}, false
		}
		var detail string
		isCopy := false // which may as well be what another install of the chart has made, so it gets no command
		if f.NamesAndMayCreate(o) {
			detail = "is named by the release, which could have made it, but was written by " + cmp.Or(hint.Enumerate(o.Managers, 2), "no known program")
		} else if owner := f.StatusThatNames(o); owner != nil {
			detail = "is named in the status of " + owner.String()
		} else if original := f.GeneratedOriginalOf(o); original != nil && !f.LabelledForAnother(o) {
			detail, isCopy = "has the name and the writer of "+original.Qualified()+", which the release made", true
		} else {
			return facts.Objection{}, false
		}
		if objection, guarded := ask(noProof); guarded {
			return objection, objection.Reason != reason.OtherRelease
		}
		return facts.Objection{Reason: reason.Unproven, Detail: detail, Firm: isCopy}, true
	},
}
