package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
)

// settle finds what goes. Some rules ask what else goes (a claim asks about its StatefulSet and its
// pods), so it starts from nothing and repeats until no more is found: no object can vouch for itself.
func (p *planner) settle() {
	for going := (map[types.UID]facts.Proof{}); ; {
		p.Facts = p.Given(going)
		next := p.round()
		if len(next) <= len(going) {
			return
		}
		going = next
	}
}

// round takes the proven objects and their descendants, then drops those with an owner or a user that
// stays. Dropping, where it could have added, lets objects that own or use each other go together.
func (p *planner) round() map[types.UID]facts.Proof {
	roots, kept := map[types.UID]facts.Proof{}, sets.New[types.UID]()
	for _, o := range p.related {
		switch proof, proven := p.prove(o); {
		case proven && p.mayGo(rule.Candidate{Object: o, Proof: proof}):
			roots[o.UID] = proof
		case proven && !proof.Is(facts.HasRun): // a Job that its CronJob would run again may still go with that CronJob
			kept.Insert(o.UID)
		}
	}
	for {
		going, before := p.withDescendants(roots, kept), kept.Len()
		supposed := p.Given(going)
		for o, proof := range supposed.Run.Going() {
			c := rule.Candidate{Object: o, Proof: proof}
			_, owned := rule.LiveOwner.Keeps(supposed, c)
			if _, used := rule.InUse.Keeps(supposed, c); owned || (used && !p.exempt(o)) {
				kept.Insert(o.UID)
				delete(roots, o.UID)
			}
		}
		if kept.Len() == before {
			return going
		}
	}
}

func (p *planner) withDescendants(roots map[types.UID]facts.Proof, kept sets.Set[types.UID]) map[types.UID]facts.Proof {
	going := maps.Clone(roots)
	objects := make([]*kube.Object, 0, len(roots))
	for uid := range roots {
		objects = append(objects, p.Cluster.ByUID(uid))
	}
	p.Cluster.Walk(objects, func(o *kube.Object) bool {
		if _, root := roots[o.UID]; root || kept.Has(o.UID) || !p.mayGo(rule.Candidate{Object: o, Proof: rule.Descendant.Gives}) {
			return false
		}
		going[o.UID] = rule.Descendant.Gives
		return true
	})
	return going
}

// prove lets an object that tidy has deleted, and that is still terminating, keep the proof that it had then.
func (p *planner) prove(o *kube.Object) (facts.Proof, bool) {
	switch {
	case p.doubt != nil:
		return facts.Proof{}, false
	case p.Run.AlreadyDeleted(o):
		return p.Run.Trace(o.UID).Proof, true
	}
	for i := range p.mode.Proofs {
		if proof, holds := p.mode.Proofs[i].Prove(p.Facts, o); holds {
			return proof, true
		}
	}
	return facts.Proof{}, false
}

func (p *planner) mayGo(c rule.Candidate) bool {
	_, guarded := rule.FirstObjection(p.Facts, c, p.mode.Guards...)
	return !guarded || p.exempt(c.Object)
}

func (p *planner) exempt(o *kube.Object) bool {
	return slices.ContainsFunc(p.mode.Exemptions, func(exemption rule.Condition) bool { return exemption.Holds(p.Facts, o) })
}
