package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Deferred makes --max-deletes hold.
var Deferred = Guard{
	Name: "Deferred", Reasons: []reason.Reason{reason.Deferred}, LiftedBy: "A later sweep",
	Doc: "A succeeded Job for which `--oldest-first` found no room in this sweep.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		return facts.Objection{Reason: reason.Deferred, Detail: "is left for a later sweep, as older Jobs fill --max-deletes"},
			c.Proof.Is(facts.HasRun) && f.Run.JobsInTurn != nil && !f.Run.JobsInTurn.Has(c.UID)
	},
}
