package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// LiveOwner keeps what the garbage collector would.
var LiveOwner = Guard{
	Name: "LiveOwner", Reasons: []reason.Reason{reason.LiveOwner},
	Doc: "An object with an owner that stays, that is deleted without its dependents, or that could not be looked up.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		if f.Run.AlreadyDeleted(c.Object) || c.Proof.Is(facts.IgnoresOwners) {
			return facts.Objection{}, false
		}
		for _, owner := range c.Owners {
			live, goes := f.Cluster.ByUID(owner.UID), f.Run.Goes(owner.UID)
			var state string
			switch {
			case goes && (f.Shields(live) || f.CascadeOrphans(c.Object)) && !c.Proof.Is(facts.Listed):
				state = "is deleted without its dependents"
			case goes, f.OwnerIgnored(live), f.OwnerGone(c.Object, owner):
				continue
			case f.Cluster.OwnerExists(owner):
				state = "stays"
			default:
				state = "could not be looked up"
			}
			return facts.Objection{Reason: reason.LiveOwner, Detail: "is owned by " + owner.String() + ", which " + state}, true
		}
		return facts.Objection{}, false
	},
}
