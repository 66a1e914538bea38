package plan

import (
	"maps"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// settle finds what goes. Some rules ask what else goes (a claim asks about its StatefulSet and its
// pods), so it starts from nothing and repeats until no more is found: no object can vouch for itself.
func (p *planner) settle() {
	for {
		next := p.round()
		if len(next) <= len(p.going) {
			return
		}
		p.going = next
	}
}

// round takes the proven objects and their descendants, then drops those with an owner that stays.
// Dropping, where it could have added, lets objects that own each other go together.
func (p *planner) round() map[types.UID]Reason {
	roots, held := map[types.UID]Reason{}, sets.New[types.UID]()
	for _, o := range p.Objects {
		if p.underway(o) {
			roots[o.UID] = p.Traced[o.UID].Reason
		} else if reason, proven := p.prove(o); proven && p.unguarded(o, reason) {
			roots[o.UID] = reason
		} else if proven && reason != ReasonFinished { // a Job that would run again will not, once its owner goes
			held.Insert(o.UID)
		}
	}
	for {
		members, before := p.withDescendants(roots, held), held.Len()
		for uid, reason := range members {
			if _, objects := liveOwner(p, p.Objects[uid], reason, members); objects {
				held.Insert(uid)
				delete(roots, uid)
			}
		}
		if held.Len() == before {
			return members
		}
	}
}

func (p *planner) withDescendants(roots map[types.UID]Reason, held sets.Set[types.UID]) map[types.UID]Reason {
	members := maps.Clone(roots)
	objects := make([]*Object, 0, len(roots))
	for uid := range roots {
		objects = append(objects, p.Objects[uid])
	}
	p.walk(objects, func(o *Object) bool {
		if _, root := roots[o.UID]; root || held.Has(o.UID) || !p.unguarded(o, ReasonDescendant) {
			return false
		}
		members[o.UID] = ReasonDescendant
		return true
	})
	return members
}

func (p *planner) unguarded(o *Object, proof Reason) bool {
	_, guarded := p.object(o, proof)
	return !guarded || p.collectorTakes(o)
}

// collectorTakes reports whether the uninstall ends the object whatever the guard says, because it
// leaves the object without an owner.
func (p *planner) collectorTakes(o *Object) bool {
	if p.Mode == Sweep || p.Orphan || len(o.Owners) == 0 {
		return false
	}
	byUs := false
	for _, owner := range o.Owners {
		if _, found := p.Locate(o, owner); !found && o.Namespace == "" {
			return false
		}
		switch live := p.Objects[owner.UID]; {
		case p.ownerGone(o, owner):
			byUs = byUs || p.traced(owner.UID)
		case p.goes(owner.UID) && !live.Orphaning():
			byUs = true
		default:
			return false
		}
	}
	return byUs
}
