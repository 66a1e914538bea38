package plan

import "slices"

var belongsToKept = Objection{Reason: ReasonKeepPolicy, Detail: "belongs to an object that helm.sh/resource-policy keeps"}

// listKept gives a verdict to each object that has a proof or descends from one, and yet stays.
func (p *planner) listKept() {
	var ours, withKeepPolicy []*Object
	keep := func(o *Object, proof Proof) {
		objection := p.whyKept(o, proof)
		if p.verdicts[o.UID] = (&Verdict{Object: o, Objection: objection}); objection.blocks {
			p.verdicts[o.UID].Fate = Blocked
		}
		if objection.Reason == ReasonKeepPolicy && objection.marked {
			withKeepPolicy = append(withKeepPolicy, o)
		}
	}
	for _, o := range p.Objects {
		if !p.goes(o.UID) {
			proof, proven := p.prove(o)
			if !proven {
				continue
			}
			if keep(o, proof); proof.endsWithOwner() {
				continue // the pods of every Job that stays would drown the report
			}
		}
		ours = append(ours, o)
	}
	p.walk(ours, func(o *Object) bool {
		if p.verdicts[o.UID] == nil {
			keep(o, ProofDescendant)
		}
		return true
	})
	p.walk(withKeepPolicy, func(o *Object) bool {
		if verdict := p.verdicts[o.UID]; verdict != nil && verdict.Reason == ReasonLiveOwner {
			verdict.Objection = belongsToKept
		}
		return true
	})
}

// whyKept prefers the objection that no flag can lift.
func (p *planner) whyKept(o *Object, proof Proof) Objection {
	objection, guarded := p.objection(o, proof)
	if guarded && objection.marked {
		return objection
	}
	if owned, held := liveOwner(p, o, proof, p.going); held {
		return owned
	}
	if guarded {
		return objection
	}
	return Objection{Reason: ReasonLiveOwner, Detail: "has an owner that stays"}
}

// listCompanions lists the Endpoints, tokens and claims of what is kept, which no owner reference leads to.
func (p *planner) listCompanions() {
	found := map[*Object]Objection{}
	ours := func(set statefulSet) bool {
		return p.Release.Lists(set.ref) || (set.live != nil && p.verdicts[set.live.UID] != nil)
	}
	for _, o := range p.Objects {
		if p.verdicts[o.UID] != nil {
			continue
		}
		if owner := impliedOwner(p, o); owner != nil && p.verdicts[owner.UID] != nil {
			found[o] = Objection{Reason: ReasonLiveOwner, Detail: "belongs to " + owner.String() + ", which stays"}
		} else if o.Kind == Claim && p.Release.Name != "" {
			if set, ok := p.setOf(o, ours); ok && set.theirs {
				found[o], _ = claimOfAnotherSet(p, o)
			} else if ok {
				found[o] = Objection{Reason: ReasonData, Detail: "holds data of " + set.ref.String()}
			}
		}
	}
	for o, objection := range found {
		p.verdicts[o.UID] = &Verdict{Object: o, Objection: objection}
	}
}

// listMentions applies the mode's mentions to the objects that have no verdict yet.
func (p *planner) listMentions() {
	var withKeepPolicy []*Object // of a release that is uninstalled already, so that its manifest is no proof
	for _, o := range p.Objects {
		for _, rule := range p.Mode.mentions {
			if p.verdicts[o.UID] != nil {
				break
			}
			if verdict, mentioned := rule(p, o); mentioned {
				if p.verdicts[o.UID] = new(verdict); verdict.Reason == ReasonKeepPolicy {
					withKeepPolicy = append(withKeepPolicy, o)
				}
			}
		}
	}
	p.walk(withKeepPolicy, func(o *Object) bool {
		if p.verdicts[o.UID] == nil {
			p.verdicts[o.UID] = &Verdict{Object: o, Objection: belongsToKept}
		}
		return true
	})
	for _, o := range p.Objects {
		if p.verdicts[o.UID] == nil && slices.Contains(withKeepPolicy, impliedOwner(p, o)) {
			p.verdicts[o.UID] = &Verdict{Object: o, Objection: belongsToKept}
		}
	}
}

// listRemembered keeps in the report what an earlier plan listed. An object can lose its tie to the
// release during a run, as a dependent does when it is orphaned.
func (p *planner) listRemembered() {
	for uid, objection := range p.kept {
		o, verdict := p.Objects[uid], p.verdicts[uid]
		if o != nil && (verdict == nil || verdict.Reason == ReasonUnproven || verdict.Reason == ReasonOrphaned) {
			p.verdicts[uid] = &Verdict{Object: o, Objection: objection}
		}
	}
	for uid, trace := range p.Traced {
		if o := p.Objects[uid]; o != nil && p.verdicts[uid] == nil && trace.Proof != NoProof {
			p.verdicts[uid] = &Verdict{Object: o, Objection: Objection{
				Reason: ReasonUnproven, Detail: "changed during the run, and is no longer tied to the release",
			}}
		}
	}
}
