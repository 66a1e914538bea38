package rule

import (
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// MayBeGenerated says what the proof Generated lacks.
var MayBeGenerated = Mention{
	Name: "MayBeGenerated", Reasons: []reason.Reason{reason.Unproven},
	Doc: "An object that a program wrote, and that the release points at or has labelled, with no proof that the release wrote it.",
	Finds: func(f *facts.Facts, o *kube.Object, _ Ask) (facts.Objection, bool) {
		if !f.MayBeGenerated(o) || f.Release.AnnotatedForOther(o) {
			return facts.Objection{}, false
		}
		detail := "may have been made for the release by " + strings.Join(kube.ProgramsOf(o), ", ")
		if doubt := f.DoubtAboutGenerated(o); doubt != "" {
			detail += ", but " + doubt
		}
		return facts.Objection{Reason: reason.Unproven, Detail: detail}, true
	},
}
