package plan

import (
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Remember updates the world's traces from the plan, which must have been made of that world.
// Collateral is not traced: what other people's objects own is no more the release's than they are.
func (p *Plan) Remember() {
	traced := p.planner.Traced
	for uid, o := range p.planner.Objects {
		trace := traced[uid]
		if v := p.Verdict(uid); v != nil && v.Going() && v.Reason != ReasonCollateral {
			trace.Ref, trace.Reason, trace.Set, trace.TheirSet = o.Ref, v.Reason, o.Set, p.planner.theirSet(o)
			traced[uid] = trace
		} else if !trace.Journaled {
			delete(traced, uid)
		}
	}
}

// Untraceable returns the UIDs without which a later run could not tie some going object to the
// release again: owners whose dependents bear no firm lead or go despite a guard, owners whose kind will
// no longer be served, and the claims of StatefulSets that no manifest lists.
func (p *Plan) Untraceable() sets.Set[types.UID] {
	planner, uids := p.planner, sets.New[types.UID]()
	unlisted := func(set statefulSet) bool { return !planner.Release.Lists(set.ref) }
	for _, v := range p.Verdicts {
		if v.Reason == ReasonClaim || (v.Kind == Claim && v.Reason == ReasonData) {
			if _, ok := planner.setOf(v.Object, unlisted); ok {
				uids.Insert(v.UID)
			}
		}
		if !v.Going() || len(v.Owners) == 0 {
			continue
		}
		_, guarded := planner.object(v.Object, v.Reason)
		led := !guarded && planner.lead(v.Object) == firm
		for _, owner := range v.Owners {
			_, found := planner.Locate(v.Object, owner)
			if (!led || !found || planner.definitionGoes(owner.Kind)) && (planner.goes(owner.UID) || planner.traced(owner.UID)) {
				uids.Insert(owner.UID)
			}
		}
	}
	return uids
}

func (p *planner) definitionGoes(kind Kind) bool {
	definition := p.byRef[Ref{Kind: CRD, Name: p.Types[kind].Resource}]
	return definition != nil && p.goes(definition.UID)
}
