package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// findCollateral blocks each going CRD or Namespace that would take other objects with it or, with
// --allow-collateral, lists what it takes.
func (p *planner) findCollateral() []Collateral {
	var all []Collateral
	p.takenBy = map[types.UID]*Object{}
	for _, container := range p.goingContainers() {
		if found := p.contents(container); found.Any() {
			all = append(all, found)
			for _, o := range found.Objects {
				p.takenBy[o.UID] = container
			}
			p.askForDependents(found)
		}
	}
	p.resumeCollateral()
	dependents := p.collateralDependents()
	for uid, container := range p.takenBy {
		if o := p.Objects[uid]; o != nil && !container.Deleting() && needsDeleteData(p, o) {
			p.atRisk[container.UID] = append(p.atRisk[container.UID], DataAtRisk{Taker: container, Storage: o})
			slices.SortFunc(p.atRisk[container.UID], compareRisks)
		}
	}
	for _, found := range all {
		if found.Container.Kind == Namespace && !p.complete(found.Container.Name, Claim) && !deletesData(p, found.Container.Name) && !p.OnTrial {
			p.atRisk[found.Container.UID] = append(p.atRisk[found.Container.UID], DataAtRisk{Taker: found.Container})
		}
	}
	for _, o := range dependents {
		p.giveUp(o, goesWithOwnerIn(p.takenBy[o.UID]), p.collectorsWork(o))
	}
	for i, found := range all {
		for _, o := range found.Objects {
			p.giveUp(o, "is inside "+found.Container.String(), CascadeDeleted)
		}
		all[i].Dependents = slices.DeleteFunc(slices.Clone(dependents), func(o *Object) bool { return p.takenBy[o.UID].UID != found.Container.UID })
		switch verdict := p.verdicts[found.Container.UID]; {
		case !p.AllowCollateral:
			verdict.Fate, verdict.Objection = Blocked, Objection{Reason: ReasonCollateral, Detail: all[i].String(), Flag: "--allow-collateral"}
		case !p.givesUp(found.Container):
			verdict.Fate = Blocked
			verdict.Objection, _ = takesData(p, found.Container, verdict.Proof)
		}
	}
	return all
}

// goingContainers leaves out those that are terminating already, unless their contents are to be listed.
func (p *planner) goingContainers() []*Object {
	var containers []*Object
	for uid := range p.going {
		if o := p.Objects[uid]; IsContainer(o.Kind) && (!o.Deleting() || p.AllowCollateral) {
			containers = append(containers, o)
		}
	}
	sortByRef(containers)
	return containers
}

// givesUp reports whether the container goes with its collateral. --allow-collateral does not cover data.
func (p *planner) givesUp(container *Object) bool {
	return p.AllowCollateral && len(p.atRisk[container.UID]) == 0
}

// giveUp sets the verdict on a piece of collateral: that fate if its container goes, and otherwise kept.
func (p *planner) giveUp(o *Object, detail string, fate Fate) {
	objection := Objection{Reason: ReasonCollateral, Detail: detail}
	if p.givesUp(p.takenBy[o.UID]) {
		p.verdicts[o.UID] = &Verdict{Object: o, Proof: ProofCollateral, Fate: fate, Objection: objection}
	} else if p.verdicts[o.UID] == nil {
		p.verdicts[o.UID] = &Verdict{Object: o, Objection: objection}
	}
}

// collectorsWork says whether tidy may delete a dependent of collateral if the collector does not.
// The collector often cannot, because the kind of the owner is no longer served by then.
func (p *planner) collectorsWork(o *Object) Fate {
	objection, guarded := firstObjection(p, o, ProofDescendant, otherRelease, keepPolicy, otherDeployer)
	if (guarded && objection.marked) || len(o.Owners) == 0 || IsContainer(o.Kind) {
		return CascadeDeleted
	}
	return Goes
}

// ManyNamespaces is the number of namespaces past which one listing of them all is cheaper.
const ManyNamespaces = 8

// askForDependents asks for the listings in which the collateral's dependents may be. A custom
// resource can own objects of any kind in its namespace or, if it is cluster-scoped, anywhere.
func (p *planner) askForDependents(found Collateral) {
	namespaces := sets.New[string]()
	for _, o := range found.Objects {
		namespaces.Insert(o.Namespace)
	}
	p.askForDependentsIn(namespaces)
}

func (p *planner) askForDependentsIn(namespaces sets.Set[string]) {
	clusterScope := namespaces.Has("")
	if clusterScope || namespaces.Len() > ManyNamespaces {
		namespaces = sets.New("")
	}
	p.questions.Scopes.Insert(p.Everything(namespaces, clusterScope).UnsortedList()...)
}

// collateralDependents returns what the collector takes after the collateral, at any depth, and adds
// it to takenBy. It also follows collateral that an earlier plan listed and that has gone since.
func (p *planner) collateralDependents() []*Object {
	for uid, container := range p.collateral {
		if p.Gone.Has(uid) {
			p.takenBy[uid] = container
		}
	}
	var dependents []*Object
	queue := slices.Sorted(maps.Keys(p.takenBy))
	take := func(o *Object, container *Object) {
		if !p.goes(o.UID) && p.takenBy[o.UID] == nil {
			p.takenBy[o.UID], dependents, queue = container, append(dependents, o), append(queue, o.UID)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		uid := queue[0]
		for _, o := range p.dependents[uid] {
			if p.losesEveryOwner(o) {
				take(o, p.takenBy[uid])
			}
		}
		owner := p.Objects[uid]
		switch {
		case owner == nil:
		case IsContainer(owner.Kind):
			for _, o := range p.contents(owner).Objects {
				take(o, p.takenBy[uid])
			}
		case owner.Kind == Service:
			if endpoints := p.byRef[Ref{Kind: Endpoints, Namespace: owner.Namespace, Name: owner.Name}]; endpoints != nil {
				take(endpoints, p.takenBy[uid])
			}
		}
	}
	sortByRef(dependents)
	return dependents
}

func (p *planner) losesEveryOwner(o *Object) bool {
	return !p.wasOrphaned(o.UID) && !slices.ContainsFunc(o.Owners, func(owner Owner) bool {
		if live := p.Objects[owner.UID]; live != nil {
			return p.shields(live) || (p.takenBy[owner.UID] == nil && !p.goes(owner.UID))
		}
		return !p.wentWithItsCRD(owner) && !p.ownerGone(o, owner)
	})
}
