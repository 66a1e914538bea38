package uninstall

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// reach is the part of the cluster that a run looks at.
type reach struct {
	namespaces   sets.Set[string] // "" is all
	clusterScope bool
	named        sets.Set[plan.Ref]
	whole        []plan.Kind // the kinds whose metadata is not enough
}

func releaseReach(c *connection, release *plan.Release) reach {
	r := reach{
		namespaces: sets.New(release.Namespace), clusterScope: true, named: release.Refs(),
		whole: []plan.Kind{plan.StatefulSet, plan.ValidatingWebhook, plan.MutatingWebhook, plan.APIService},
	}
	types := c.client.Types()
	for ref := range r.named {
		// A cluster-scoped custom resource can own objects in any namespace.
		if _, served := types[ref.Kind]; ref.Namespace != "" || (served && plan.Custom(ref.Kind)) {
			r.namespaces.Insert(ref.Namespace)
		}
	}
	return r
}

// needs returns the listings that a clean result rests on: those that hold objects which the
// release names, and those in which unnamed ones may be.
func (r *run) needs() (named, open sets.Set[plan.Scope]) {
	named, open = sets.New[plan.Scope](), sets.New[plan.Scope]()
	withCompanions := func(into sets.Set[plan.Scope], scope plan.Scope) {
		into.Insert(scope)
		for _, kind := range plan.Companions(scope.Kind) {
			open.Insert(plan.Scope{Kind: kind, Namespace: scope.Namespace})
		}
	}
	if r.task.Mode == plan.Sweep {
		for namespace := range r.reach.namespaces {
			for _, kind := range plan.Litter {
				open.Insert(plan.Scope{Kind: kind, Namespace: namespace})
			}
		}
	}
	for ref := range r.reach.named {
		release := r.task.Release
		_, listed := release.Manifest[ref]
		if listed || release.Hooks[ref].Ran || (r.task.DeleteCRDs && release.CRDs.Has(ref)) {
			withCompanions(named, ref.Scope())
		}
	}
	if r.task.DeleteNamespace {
		open.Insert(plan.Scope{Kind: plan.Namespace})
	}
	if r.task.DeleteWebhooks {
		open.Insert(plan.Scope{Kind: plan.ValidatingWebhook}, plan.Scope{Kind: plan.MutatingWebhook}, plan.Scope{Kind: plan.APIService})
	}
	for _, e := range r.ledger.entries {
		if e.Going() && r.reach.named.Has(e.Ref) {
			withCompanions(named, e.Scope())
		} else if e.Going() && r.task.Mode == plan.Sweep {
			open.Insert(e.Scope())
		} else if e.Going() {
			withCompanions(open, e.Scope())
		}
	}
	return named, open
}

// involved returns the listings in which something of the release may come back.
func (r *run) involved() sets.Set[plan.Scope] {
	named, open := r.needs()
	scopes := named.Union(open)
	for namespace := range r.reach.namespaces {
		if namespace != "" {
			scopes.Insert(plan.Scope{Kind: plan.Pod, Namespace: namespace})
		}
	}
	return r.listable(scopes)
}

// manyNamespaces is the number of namespaces past which one listing of them all is cheaper.
const manyNamespaces = 8

func (r *run) listable(scopes sets.Set[plan.Scope]) sets.Set[plan.Scope] {
	spread := map[plan.Kind]int{}
	for scope := range scopes {
		if _, served := r.view.Types[scope.Kind]; !served {
			scopes.Delete(scope)
		}
		spread[scope.Kind]++
	}
	for kind, count := range spread {
		if everywhere := (plan.Scope{Kind: kind}); count > manyNamespaces && r.view.Read.Has(everywhere) {
			scopes.Insert(everywhere)
		}
	}
	return scopes
}

// unread returns the listings that a clean result needs and does not have. An owner that could not
// be looked up counts too, unless RBAC said no: the next run may learn that it is gone.
func (r *run) unread() sets.Set[plan.Scope] {
	named, open := r.needs()
	unread := sets.New[plan.Scope]()
	for scope := range named.Difference(r.view.ByName).Union(open) {
		if !r.view.Complete(scope) {
			unread.Insert(scope)
		}
	}
	for scope, err := range r.view.Lookups {
		if !cluster.Forbidden(err) {
			unread.Insert(scope)
		}
	}
	return unread
}

// notChecked lists the gaps, the needed ones first.
func (r *run) notChecked() []NotChecked {
	gaps := slices.Concat(r.view.Gaps(), r.others.Gaps, r.gaps)
	if r.othersErr != nil {
		gaps = append(gaps, cluster.Gap{Resource: "release records", Err: r.othersErr})
	}
	unread, list := r.unread().UnsortedList(), []NotChecked{}
	for _, gap := range gaps {
		needed := r.Strict || slices.ContainsFunc(unread, gap.Hides)
		list = append(list, NotChecked{Resource: gap.Resource, Namespace: gap.Namespace, Error: gap.Err.Error(), Needed: needed})
	}
	slices.SortFunc(list, compareGaps)
	return list
}

func compareGaps(a, b NotChecked) int {
	rank := map[bool]int{true: 0, false: 1}
	return cmp.Or(rank[a.Needed]-rank[b.Needed], cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Namespace, b.Namespace))
}
