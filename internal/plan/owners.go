package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// ancestors returns the object, its live owners, and so on up.
func (p *planner) ancestors(o *Object) sets.Set[types.UID] {
	found := sets.New(o.UID)
	for queue := p.liveOwners(o); len(queue) > 0; queue = queue[1:] {
		if owner := queue[0]; !found.Has(owner.UID) {
			found.Insert(owner.UID)
			queue = append(queue, p.liveOwners(owner)...)
		}
	}
	return found
}

// takenWith returns what the collector would delete after the object, at any depth, if nothing else owned it.
func (p *planner) takenWith(o *Object) []*Object {
	if len(p.dependents[o.UID]) == 0 || p.shields(o) {
		return nil
	}
	var dependents []*Object
	p.walk([]*Object{o}, func(dependent *Object) bool {
		dependents = append(dependents, dependent)
		return !p.shields(dependent)
	})
	sortByRef(dependents)
	return dependents
}

// claimsWithinReachOf returns the claims with an owner that are where the object could own them, and whether those are all.
// A cluster-scoped object can own one in any namespace.
func (p *planner) claimsWithinReachOf(o *Object) (owned []*Object, listed bool) {
	scope := Scope{Kind: Claim, Namespace: o.Namespace}
	p.ask(scope)
	owned, found := p.ownedClaims[scope]
	if !found {
		owned = slices.DeleteFunc(p.within(scope), func(claim *Object) bool { return len(claim.Owners) == 0 })
		p.ownedClaims[scope] = owned
	}
	return owned, p.Complete(scope)
}

// unreadOwnerKinds returns the kinds that could not be listed at which the object's chains of owners break off. Such a
// chain may lead up to any object.
func (p *planner) unreadOwnerKinds(o *Object) (kinds []Kind) {
	for uid := range p.ancestors(o) {
		below := p.Objects[uid]
		for _, owner := range below.Owners {
			if ref, served := p.locate(below, owner); served && p.Objects[owner.UID] == nil && !p.Gone.Has(owner.UID) {
				if p.ask(ref.Scope()); !p.Complete(ref.Scope()) {
					kinds = append(kinds, owner.Kind)
				}
			}
		}
	}
	return kinds
}

// failedKinds returns the kinds whose listing in the namespace has failed. At cluster scope, that is anywhere.
func (p *planner) failedKinds(namespace string) (kinds []Kind) {
	for scope := range p.Failed {
		if (namespace == "" || scope.Namespace == namespace || (scope.Namespace == "" && p.Types[scope.Kind].Namespaced)) &&
			!p.complete(cmp.Or(namespace, scope.Namespace), scope.Kind) {
			kinds = append(kinds, scope.Kind)
		}
	}
	return kinds
}
