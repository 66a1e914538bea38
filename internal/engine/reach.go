package engine

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// Reach is the part of the cluster that a run looks at.
type Reach struct {
	namespaces   sets.Set[string] // "" is all
	clusterScope bool
	named        sets.Set[kube.Ref]
	everywhere   sets.Set[kube.Kind] // the kinds that are listed in all namespaces
	whole        []kube.Kind         // the kinds whose metadata is not enough
	// marked widens the reach to wherever the release's marks are.
	marked bool
	// needed, if set, are the kinds that a clean result rests on. Otherwise those are the kinds that
	// Kubernetes makes for the objects that go.
	needed []kube.Kind
}

// ReleaseReach is cluster scope, and the namespaces in which a release has objects.
func ReleaseReach(release *inventory.Inventory, types map[kube.Kind]kube.Type) Reach {
	r := Reach{
		namespaces: sets.New(release.Namespace), clusterScope: true, named: release.Refs(), everywhere: release.OperatedKinds(types),
		whole: []kube.Kind{kube.StatefulSet, kube.Lease, kube.ValidatingWebhook, kube.MutatingWebhook, kube.APIService},
	}
	for ref := range r.named {
		// If a claim goes, the planner will ask which volumes it leaves behind.
		if (ref.Kind == kube.Claim || ref.Kind == kube.StatefulSet) && !slices.Contains(r.whole, kube.Volume) {
			r.whole = append(r.whole, kube.Volume)
		}
	}
	for ref := range r.named.Union(sets.KeySet(release.GeneratedHooks)) {
		// A cluster-scoped custom resource can own objects in any namespace.
		if _, served := types[ref.Kind]; ref.Namespace != "" || (served && kube.Custom(ref.Kind)) {
			r.namespaces.Insert(ref.Namespace)
		}
	}
	return r
}

// FinishReach is ReleaseReach for the watcher. If the release is confined to a namespace, it leaves out
// the rest of the cluster, but for what it is to list as kept: the release's own namespace, and the objects that it names.
func FinishReach(release *inventory.Inventory, types map[kube.Kind]kube.Type, confinedTo string) Reach {
	r := ReleaseReach(release, types)
	if confinedTo != "" {
		r.namespaces, r.clusterScope = sets.New(confinedTo, release.Namespace), false
	}
	r.everywhere, r.whole = nil, append(r.whole, kube.DeploymentKinds...)
	for namespace := range r.namespaces.Clone().Delete("") { // for its label helm-tidy/delete-data
		r.named.Insert(kube.Ref{Kind: kube.Namespace, Name: namespace})
	}
	return r
}

// manifestReach is the listings that hold the objects of a release's latest manifest.
func manifestReach(release *inventory.Inventory) Reach {
	r := Reach{named: sets.New[kube.Ref](), whole: kube.DeploymentKinds}
	for ref, listing := range release.Manifest {
		if listing.Latest {
			r.named.Insert(ref)
		}
	}
	return r
}

// NamespaceReach is one namespace or, with "", the whole cluster. The whole kinds are read beyond their metadata.
func NamespaceReach(namespace string, whole ...kube.Kind) Reach {
	return Reach{namespaces: sets.New(namespace), clusterScope: namespace == "", whole: whole, needed: kube.CommonLeftovers}
}

// AndEverywhere returns the reach with all namespaces and cluster scope added, as far as the user may list them.
func (r Reach) AndEverywhere() Reach {
	r.namespaces, r.clusterScope = r.namespaces.Clone().Insert(""), true
	return r
}

// AndMarked returns the reach with the objects that have the release's mark, wherever they are.
func (r Reach) AndMarked() Reach {
	r.marked = true
	return r
}

// AndVolumes returns the reach with all PersistentVolumes.
func (r Reach) AndVolumes() Reach {
	r.everywhere, r.whole = r.everywhere.Clone().Insert(kube.Volume), append(slices.Clip(r.whole), kube.Volume)
	return r
}

// including returns the reach with the places of these objects, and of their dependents.
func (r Reach) including(objects []*kube.Object) Reach {
	r.namespaces = r.namespaces.Clone()
	for _, o := range objects {
		// A cluster-scoped custom resource can own objects in any namespace.
		if o.Namespace != "" || kube.Custom(o.Kind) {
			r.namespaces.Insert(o.Namespace)
		}
		r.clusterScope = r.clusterScope || o.Namespace == "" || o.Kind == kube.Claim // whose volume may outlive it
	}
	return r
}

// AndNamed returns the reach with one more object.
func (r Reach) AndNamed(ref kube.Ref) Reach {
	r.named = r.named.Clone().Insert(ref)
	return r
}

// needs returns the listings that a clean result rests on: those that hold objects which the
// release names, and those in which unnamed ones may be.
func (e *Engine) needs() (named, open sets.Set[kube.Scope]) {
	named, open = sets.New[kube.Scope](), sets.New[kube.Scope]()
	withCompanions := func(into sets.Set[kube.Scope], scope kube.Scope) {
		into.Insert(scope)
		for _, kind := range kube.Companions(scope.Kind) {
			open.Insert(kube.Scope{Kind: kind, Namespace: scope.Namespace})
		}
	}
	for namespace := range e.reach.namespaces {
		for _, kind := range e.reach.needed {
			open.Insert(kube.Scope{Kind: kind, Namespace: namespace})
		}
	}
	if release := e.task.Release; release != nil {
		for ref := range e.reach.named {
			_, listed := release.Manifest[ref]
			if listed || release.Hooks[ref].Ran || (e.task.DeleteCRDs && release.CRDFolder.Has(ref)) {
				withCompanions(named, ref.Scope())
			}
		}
		for ref, hook := range release.GeneratedHooks {
			if hook.Ran && !e.view.Types[ref.Kind].ByName {
				withCompanions(open, ref.Scope())
			}
		}
	}
	if e.task.DeleteNamespace {
		open.Insert(kube.Scope{Kind: kube.Namespace})
	}
	if e.task.DeleteWebhooks {
		open.Insert(kube.Scope{Kind: kube.ValidatingWebhook}, kube.Scope{Kind: kube.MutatingWebhook}, kube.Scope{Kind: kube.APIService})
	}
	for _, entry := range e.ledger.entries {
		switch {
		case !entry.Going():
		case e.reach.named.Has(entry.Ref):
			withCompanions(named, entry.Scope())
		case e.reach.needed != nil:
			open.Insert(entry.Scope())
		case !e.view.Types[entry.Kind].ByName:
			withCompanions(open, entry.Scope())
		}
	}
	return named, open
}

// involved returns the listings in which something of the release may come back.
func (e *Engine) involved() sets.Set[kube.Scope] {
	named, open := e.needs()
	scopes := named.Union(open)
	for namespace := range e.reach.namespaces {
		if namespace != "" {
			scopes.Insert(kube.Scope{Kind: kube.Pod, Namespace: namespace})
		}
	}
	return e.listable(scopes)
}

func (e *Engine) listable(scopes sets.Set[kube.Scope]) sets.Set[kube.Scope] {
	spread := map[kube.Kind]int{}
	for scope := range scopes {
		if _, served := e.view.Types[scope.Kind]; !served {
			scopes.Delete(scope)
		}
		spread[scope.Kind]++
	}
	for kind, count := range spread {
		if everywhere := (kube.Scope{Kind: kind}); count > plan.ManyNamespaces && e.view.Read.Has(everywhere) {
			scopes.Insert(everywhere)
		}
	}
	return scopes
}

// unread returns the listings that a clean result needs and does not have. A built-in kind or an owner
// whose read has failed counts too, unless RBAC said no: the next run may learn more.
func (e *Engine) unread() sets.Set[kube.Scope] {
	named, open := e.needs()
	unread := sets.New[kube.Scope]()
	for scope := range named.Difference(e.view.ByName).Union(open) {
		if !e.view.Complete(scope) {
			unread.Insert(scope)
		}
	}
	for scope := range e.view.Failed {
		if !kube.Custom(scope.Kind) && !e.view.Complete(scope) {
			unread.Insert(scope)
		}
	}
	for scope, err := range e.view.Lookups {
		if !cluster.Forbidden(err) {
			unread.Insert(scope)
		}
	}
	return unread
}

// Gap is a part of the cluster that could not be read.
type Gap struct {
	cluster.Gap
	// Needed is true if the run cannot be called clean without it.
	Needed bool
}

// Gaps returns all that could not be read, and reports whether a clean result rests on any of it.
func (e *Engine) Gaps() (gaps []Gap, blind bool) {
	unread := e.unread().UnsortedList()
	for _, gap := range slices.Concat(e.view.Gaps(), e.others.Gaps()) {
		gaps = append(gaps, Gap{Gap: gap, Needed: slices.ContainsFunc(unread, gap.Hides)})
	}
	return gaps, len(unread) > 0
}
