package plan

import "k8s.io/apimachinery/pkg/types"

// liveOwner keeps an object that still has an owner, as the garbage collector would.
func liveOwner(p *planner, o *Object, proof Reason, going map[types.UID]Reason) (Objection, bool) {
	if p.underway(o) || despiteOwners(proof) {
		return Objection{}, false
	}
	for _, owner := range o.Owners {
		live := p.Objects[owner.UID]
		_, goes := going[owner.UID]
		var state string
		switch {
		case goes && (p.Orphan || live.Orphaning()) && proof != ReasonManifest && proof != ReasonHook:
			state = "is deleted without its dependents"
		case goes, p.abandoned(live), p.ownerGone(o, owner):
			continue
		case p.ownerExists(owner):
			state = "stays"
		default:
			state = "could not be looked up"
		}
		return Objection{Reason: ReasonLiveOwner, Detail: "is owned by " + owner.String() + ", which " + state}, true
	}
	return Objection{}, false
}

// despiteOwners reports whether the proof has its own rules about owners.
func despiteOwners(proof Reason) bool { return proof == ReasonFinished || proof == ReasonForeground }
