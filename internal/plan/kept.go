package plan

// listKept gives a verdict to each object that has a proof or descends from one, and yet stays.
func (p *planner) listKept() {
	var ours, pinned []*Object
	keep := func(o *Object, proof Reason) {
		objection := p.whyKept(o, proof)
		p.verdicts[o.UID] = &Verdict{Object: o, Objection: objection}
		if objection.Reason == ReasonKeepPolicy {
			pinned = append(pinned, o)
		}
	}
	for _, o := range p.Objects {
		if !p.goes(o.UID) {
			proof, proven := p.prove(o)
			if !proven {
				continue
			}
			keep(o, proof)
			if proof == ReasonFinished {
				continue
			}
		}
		ours = append(ours, o)
	}
	p.walk(ours, func(o *Object) bool {
		if p.verdicts[o.UID] == nil {
			keep(o, ReasonDescendant)
		}
		return true
	})
	p.walk(pinned, func(o *Object) bool {
		if verdict := p.verdicts[o.UID]; verdict != nil && verdict.Reason == ReasonLiveOwner {
			verdict.Objection = Objection{Reason: ReasonKeepPolicy, Detail: "belongs to an object that helm.sh/resource-policy keeps"}
		}
		return true
	})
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
		if owner := p.impliedOwner(o); owner != nil && p.verdicts[owner.UID] != nil {
			found[o] = Objection{Reason: ReasonLiveOwner, Detail: "belongs to " + owner.String() + ", which stays"}
		} else if o.Kind == Claim && p.Release != nil {
			if set, ok := p.setOf(o, ours); ok {
				found[o] = Objection{Reason: ReasonData, Detail: "holds data of " + set.ref.String()}
			}
		}
	}
	for o, objection := range found {
		p.verdicts[o.UID] = &Verdict{Object: o, Objection: objection}
	}
}

// whyKept prefers the objection that no flag can lift.
func (p *planner) whyKept(o *Object, proof Reason) Objection {
	objection, guarded := p.object(o, proof)
	if guarded && (objection.Reason == ReasonKeepPolicy || objection.Reason == ReasonOtherRelease) {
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
