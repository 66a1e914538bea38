package rule

import (
	"fmt"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// VoidMark reports a mark that proves nothing. A controller copies the label from a Service to its Endpoints, which is no mark.
var VoidMark = Mention{
	Name: "VoidMark", Reasons: []reason.Reason{reason.Unproven},
	Doc: "An object whose mark is malformed, copied or of a newer version, or cannot be checked against the records.",
	Finds: func(f *facts.Facts, o *kube.Object, _ Ask) (facts.Objection, bool) {
		name := o.Labels[track.LeftBy]
		concerns := f.Run.ListLitter || (name == f.Release.Name && name != "" && (o.Namespace == "" || f.Release.LivesIn(o.Namespace)))
		switch {
		case o.BadMark != nil && concerns && !kube.CopiesMarks(o):
			return facts.Objection{Reason: reason.Unproven, Detail: fmt.Sprintf("has a mark for release %q that %v", name, o.BadMark), Firm: true}, true
		case (f.Run.ListLitter || f.Release.Evidence != facts.Nothing) && f.MarkHolds(o) == kube.Unknown:
			return facts.Objection{Reason: reason.Unproven, Detail: "has a mark, but the records in " + o.Left.RecordNamespace + " could not be read", Firm: true}, true
		}
		return facts.Objection{}, false
	},
}
