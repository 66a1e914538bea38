package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Container is Shared for a run that nobody attends, or that knows too little.
var Container = Guard{
	Name: "Container", Reasons: []reason.Reason{reason.Shared},
	Doc: "Any CRD or Namespace.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		return facts.Objection{Reason: reason.Shared, Detail: mayHoldOthers}, kube.IsContainer(c.Kind)
	},
}
