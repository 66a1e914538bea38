package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// settle finds what goes. Some rules ask what else goes (a claim asks about its StatefulSet and its
// pods), so it starts from nothing and repeats until no more is found: no object can vouch for itself.
func (p *planner) settle() {
	for p.going = nil; ; {
		next := p.round()
		if len(next) <= len(p.going) {
			return
		}
		p.going = next
	}
}

// round takes the proven objects and their descendants, then drops those with an owner or a user that
// stays. Dropping, where it could have added, lets objects that own or use each other go together.
func (p *planner) round() map[types.UID]Proof {
	roots, kept := map[types.UID]Proof{}, sets.New[types.UID]()
	for _, o := range p.Objects {
		switch proof, proven := p.prove(o); {
		case proven && p.mayGo(o, proof):
			roots[o.UID] = proof
		case proven && !proof.endsWithOwner():
			kept.Insert(o.UID)
		}
	}
	for {
		going, before := p.withDescendants(roots, kept), kept.Len()
		users := p.usageWithout(going)
		for uid, proof := range going {
			o := p.Objects[uid]
			_, owned := liveOwner(p, o, proof, going)
			if _, used := inUse(users, o, proof); owned || (used && !p.exempt(o)) {
				kept.Insert(uid)
				delete(roots, uid)
			}
		}
		if kept.Len() == before {
			return going
		}
	}
}

func (p *planner) withDescendants(roots map[types.UID]Proof, kept sets.Set[types.UID]) map[types.UID]Proof {
	going := maps.Clone(roots)
	objects := make([]*Object, 0, len(roots))
	for uid := range roots {
		objects = append(objects, p.Objects[uid])
	}
	p.walk(objects, func(o *Object) bool {
		if _, root := roots[o.UID]; root || kept.Has(o.UID) || !p.mayGo(o, ProofDescendant) {
			return false
		}
		going[o.UID] = ProofDescendant
		return true
	})
	return going
}

func (p *planner) prove(o *Object) (Proof, bool) {
	if p.doubt != nil {
		return NoProof, false
	}
	return firstProof(p, o, p.Mode.proofs)
}

func firstProof(v view, o *Object, rules []proofRule) (Proof, bool) {
	for _, rule := range rules {
		if proof, proven := rule(v, o); proven {
			return proof, true
		}
	}
	return NoProof, false
}

func (p *planner) mayGo(o *Object, proof Proof) bool {
	_, guarded := p.checkGuards(o, proof)
	return !guarded || p.exempt(o)
}

func (p *planner) exempt(o *Object) bool {
	return slices.ContainsFunc(p.Mode.exemptions, func(rule exemption) bool { return rule(p, o) })
}
