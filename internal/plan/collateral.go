package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// findCollateral blocks each going CRD or Namespace that would take other objects with it or, with
// --allow-collateral, lists what it takes.
func (p *planner) findCollateral() []facts.Contents {
	var all []facts.Contents
	p.takenBy = map[types.UID]*kube.Object{}
	for _, container := range p.goingContainers() {
		if found := p.Contents(container); found.Any() {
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
		if o := p.Cluster.ByUID(uid); o != nil && !container.Deleting() && p.NeedsDeleteData(o) {
			p.Run.Risks[container.UID] = append(p.Run.Risks[container.UID], facts.DataAtRisk{Taker: container, Storage: o})
			slices.SortFunc(p.Run.Risks[container.UID], facts.CompareRisks)
		}
	}
	for _, found := range all {
		if found.Container.Kind == kube.Namespace && !p.Cluster.Complete(found.Container.Name, kube.Claim) && !p.DeletesData(found.Container.Name) && !p.Run.OnTrial {
			p.Run.Risks[found.Container.UID] = append(p.Run.Risks[found.Container.UID], facts.DataAtRisk{Taker: found.Container})
		}
	}
	for _, o := range dependents {
		p.giveUp(o, goesWithOwnerIn(p.takenBy[o.UID]), p.collectorsWork(o))
	}
	for i, found := range all {
		for _, o := range found.Objects {
			p.giveUp(o, "is inside "+found.Container.String(), CascadeDeleted)
		}
		all[i].Dependents = slices.DeleteFunc(slices.Clone(dependents), func(o *kube.Object) bool { return p.takenBy[o.UID].UID != found.Container.UID })
		switch verdict := p.verdicts[found.Container.UID]; {
		case !p.Run.AllowCollateral:
			verdict.Fate, verdict.Objection = Blocked, facts.Objection{Reason: reason.Collateral, Detail: all[i].String(), Flags: optin.Collateral}
		case !p.givesUp(found.Container):
			verdict.Fate = Blocked
			verdict.Objection, _ = rule.TakesData.Keeps(p.Facts, verdict.candidate())
		}
	}
	return all
}

// goingContainers leaves out those that are terminating already, unless their contents are to be listed.
func (p *planner) goingContainers() []*kube.Object {
	var containers []*kube.Object
	for o := range p.Run.Going() {
		if kube.IsContainer(o.Kind) && (!o.Deleting() || p.Run.AllowCollateral) {
			containers = append(containers, o)
		}
	}
	kube.SortByRef(containers)
	return containers
}

// givesUp reports whether the container goes with its collateral. --allow-collateral does not cover data.
func (p *planner) givesUp(container *kube.Object) bool {
	return p.Run.AllowCollateral && len(p.Run.Risks[container.UID]) == 0
}

// giveUp sets the verdict on a piece of collateral: that fate if its container goes, and otherwise kept.
func (p *planner) giveUp(o *kube.Object, detail string, fate Fate) {
	objection := facts.Objection{Reason: reason.Collateral, Detail: detail}
	if p.givesUp(p.takenBy[o.UID]) {
		p.verdicts[o.UID] = &Verdict{Object: o, Proof: rule.Collateral.Gives, Fate: fate, Objection: objection}
	} else if p.verdicts[o.UID] == nil {
		p.verdicts[o.UID] = &Verdict{Object: o, Objection: objection}
	}
}

// collectorsWork says whether tidy may delete a dependent of collateral if the collector does not.
// The collector often cannot, because the kind of the owner is no longer served by then.
func (p *planner) collectorsWork(o *kube.Object) Fate {
	objection, guarded := rule.FirstObjection(p.Facts, rule.Candidate{Object: o, Proof: rule.Descendant.Gives}, rule.LeftToCollector...)
	if (guarded && objection.Firm) || len(o.Owners) == 0 || kube.IsContainer(o.Kind) {
		return CascadeDeleted
	}
	return Goes
}

// ManyNamespaces is the number of namespaces past which one listing of them all is cheaper.
const ManyNamespaces = 8

// askForDependents asks for the listings in which the collateral's dependents may be. A custom
// resource can own objects of any kind in its namespace or, if it is cluster-scoped, anywhere.
func (p *planner) askForDependents(found facts.Contents) {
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
	p.Cluster.AskForEverything(namespaces, clusterScope)
}

// collateralDependents returns what the collector takes after the collateral, at any depth, and adds
// it to takenBy. It also follows collateral that an earlier plan listed and that has gone since.
func (p *planner) collateralDependents() []*kube.Object {
	for uid, container := range p.world.Collateral {
		if p.Cluster.SeenToGo(uid) {
			p.takenBy[uid] = container
		}
	}
	var dependents []*kube.Object
	queue := slices.Sorted(maps.Keys(p.takenBy))
	take := func(o *kube.Object, container *kube.Object) {
		if !p.Run.Goes(o.UID) && p.takenBy[o.UID] == nil {
			p.takenBy[o.UID], dependents, queue = container, append(dependents, o), append(queue, o.UID)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		uid := queue[0]
		for _, o := range p.Cluster.Dependents(uid) {
			if p.losesEveryOwner(o) {
				take(o, p.takenBy[uid])
			}
		}
		owner := p.Cluster.ByUID(uid)
		switch {
		case owner == nil:
		case kube.IsContainer(owner.Kind):
			for _, o := range p.Contents(owner).Objects {
				take(o, p.takenBy[uid])
			}
		case owner.Kind == kube.Service:
			if endpoints := p.Cluster.ByName(kube.Ref{Kind: kube.Endpoints, Namespace: owner.Namespace, Name: owner.Name}); endpoints != nil {
				take(endpoints, p.takenBy[uid])
			}
		}
	}
	kube.SortByRef(dependents)
	return dependents
}

func (p *planner) losesEveryOwner(o *kube.Object) bool {
	return !p.Run.WasOrphaned(o.UID) && !slices.ContainsFunc(o.Owners, func(owner kube.Owner) bool {
		if live := p.Cluster.ByUID(owner.UID); live != nil {
			return p.Shields(live) || (p.takenBy[owner.UID] == nil && !p.Run.Goes(owner.UID))
		}
		return !p.wentWithItsCRD(owner) && !p.OwnerGone(o, owner)
	})
}
