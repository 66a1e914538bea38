package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Orphaned knows of a finalizer only if this run, or its journal, saw it set the object free.
var Orphaned = Guard{
	Name: "Orphaned", Reasons: []reason.Reason{reason.Orphaned},
	Doc: "Former dependents that were meant to outlive their owner, by `--cascade orphan` or by the owner's `orphan` finalizer.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		_, annotated := c.HelmRelease()
		byLabel := c.Proof.Is(facts.RestsOnLabels) && (!c.Proof.Is(facts.Listed) || !annotated || !f.HasHelmAsManager(c.Object))
		switch {
		case !byLabel && (!c.Proof.Is(facts.FollowsOwner) || len(c.Owners) == 0):
			return facts.Objection{}, false
		case f.CascadeOrphans(c.Object):
			return facts.Objection{Reason: reason.Orphaned, Detail: "is a dependent, and --cascade is orphan"}, true
		}
		return facts.Objection{Reason: reason.Orphaned, Detail: "was a dependent of an object with the orphan finalizer"}, f.Run.WasOrphaned(c.UID)
	},
}
