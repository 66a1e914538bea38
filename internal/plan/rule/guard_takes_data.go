package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// TakesData holds only once it is settled what else goes.
var TakesData = Guard{
	Name: "TakesData", Reasons: []reason.Reason{reason.Data}, LiftedBy: "`--delete-data`",
	Doc: "An object of the latest manifest with which [a bound claim would go](safety-reference.md#data). The uninstall is refused or, once it has begun, " +
		"is not clean.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		risks := f.Run.Risks[c.UID]
		if len(risks) == 0 {
			return facts.Objection{}, false
		}
		return facts.Objection{Reason: reason.Data, Detail: risks[0].String(), Flags: optin.Data, Blocks: true}, true
	},
}
