package plan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// Hint says whether a report may offer the command that deletes a kept object. Such a command is a write by other
// hands, so it passes the same guards.
type Hint struct {
	Safe bool
	// Objection is why it is not.
	Objection
	// ForGood is true if no flag would lift that: the object's user is not one of those that a flag removes with it.
	ForGood bool
}

// MayHaveHint reports whether the object is kept for want of a flag, or of a proof.
func (v *Verdict) MayHaveHint() bool {
	return v.Fate == Kept && (v.Flag != "" || v.Reason == ReasonUnproven)
}

// Hints judges each of those objects. It may leave questions.
func (p *Plan) Hints() map[types.UID]Hint {
	hints := map[types.UID]Hint{}
	for _, v := range p.Verdicts {
		if !v.MayHaveHint() {
			continue
		}
		objection, guarded := p.planner.objectionToHint(v)
		hint := Hint{Safe: !guarded, Objection: objection}
		if guarded && objection.Reason == ReasonInUse {
			hint.ForGood = objection.user == nil || !p.planner.flagRemoves(objection.user)
		}
		hints[v.UID] = hint
	}
	return hints
}

// flagRemoves reports whether the object, or an owner of it, is kept for want of a flag.
func (p *planner) flagRemoves(o *Object) bool {
	return slices.ContainsFunc(p.ancestors(o).UnsortedList(), func(uid types.UID) bool { return p.verdicts[uid] != nil && p.verdicts[uid].Flag != "" })
}

// objectionToHint leaves out the guard that the hint is there to override.
func (p *planner) objectionToHint(v *Verdict) (Objection, bool) {
	o, unproven := v.Object, v.Reason == ReasonUnproven
	owned := []guard{otherRelease, keepPolicy, otherDeployer, container}
	if !strings.Contains(v.Flag, dataObjection.Flag) {
		owned = append(owned, data)
	}
	if objection, guarded := inUse(p.users, o, ProofRequested); guarded {
		return objection, true
	}
	if !p.recordsRead(o.Namespace) && !p.Release.annotatedOn(o) && (unproven || o.Kind != Claim) {
		return Objection{Reason: ReasonOtherRelease, Detail: "may be another release's, as not all records could be read"}, true
	}
	if other := otherThatLists(p, o); other != nil && !p.Release.annotatedOn(o) {
		return belongsTo("is also listed by %s", other.ReleaseID)
	}
	if IsContainer(o.Kind) {
		if unproven {
			return Objection{Reason: ReasonShared, Detail: mayHoldOthers}, true
		} else if contents := p.contents(o); contents.Any() {
			return Objection{Reason: ReasonShared, Detail: contents.String()}, true
		}
	}
	if unproven && (isBound(p, o) != No || opensData(p, o, func(claim *Object) bool { return !p.goes(claim.UID) }) == Yes) {
		return Objection{Reason: ReasonData, Detail: "may hold data"}, true
	}
	if objection, owns := ownerThatStays(p, o); owns {
		return objection, true
	}
	return firstObjection(p, o, ProofRequested, ownsGuarded(owned...), ownsUnread)
}
