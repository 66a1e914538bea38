package facts

import (
	"cmp"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// World is what has been seen of the cluster. Whatever it does not say is unknown, never absent.
type World struct {
	Types        map[kube.Kind]kube.Type
	Undiscovered sets.Set[string] // API groups that did not say which kinds they serve
	// Unserved are kinds that are not served although objects of them may exist, with what has been learnt of each.
	Unserved    map[kube.Kind]kube.Type
	ByName      sets.Set[kube.Scope]    // scopes without a listing, whose named objects were all read one by one
	Read        sets.Set[kube.Scope]    // listings that succeeded at the last try
	Failed      sets.Set[kube.Scope]    // listings that did not, for another cause than RBAC
	Mounts      sets.Set[string]        // namespaces whose pods were read with their volumes
	Gone        sets.Set[types.UID]     // seen to go
	Missing     sets.Set[kube.OwnerKey] // owners that were looked up and not found
	Alive       sets.Set[types.UID]     // owners that were looked up and found, outside the listings
	Others      []*inventory.Inventory  // the other installed releases; only their names, until their records are read
	RecordsRead sets.Set[string]        // namespaces whose records Others has in full; "" is all
	Histories   []kube.ReleaseID        // the releases that have only their history, by the namespace of their records
	// AllRecordsListed is true if Others names the releases of every namespace, from both Secrets and ConfigMaps.
	AllRecordsListed bool
	Began            time.Time // when the run began, by the API server's clock
	Now              time.Time // by the same clock
	Memory

	objects
	// These are kept from one plan to the next, for as long as they are of the same inventories.
	release *Release
	others  *othersIndex
}

// NewWorld returns a world of which nothing has been seen.
func NewWorld() *World {
	return &World{
		objects: newObjects(), Memory: NewMemory(), Unserved: map[kube.Kind]kube.Type{}, ByName: sets.New[kube.Scope](),
		Read: sets.New[kube.Scope](), Failed: sets.New[kube.Scope](), Mounts: sets.New[string](), Gone: sets.New[types.UID](),
		Missing: sets.New[kube.OwnerKey](), Alive: sets.New[types.UID](),
	}
}

// Complete reports whether every object in the scope has been seen.
func (w *World) Complete(scope kube.Scope) bool {
	if w.Read.Has(scope) || w.Read.Has(kube.Scope{Kind: scope.Kind}) {
		return true
	}
	_, served := w.Types[scope.Kind]
	_, unknown := w.Unserved[scope.Kind]
	return !served && !unknown && !w.Undiscovered.Has(scope.Kind.Group)
}

// TypeOf returns what is known of a kind, served or not. It is zero if nothing is.
func (w *World) TypeOf(kind kube.Kind) kube.Type { return cmp.Or(w.Types[kind], w.Unserved[kind]) }

// Misplaced reports whether the reference gives a namespace to an object whose kind is known to have none. That
// happens if a manifest is read while nothing tells the kind's scope, as when its API is down.
func (w *World) Misplaced(ref kube.Ref) bool {
	known := w.TypeOf(ref.Kind)
	return ref.Namespace != "" && known.Resource != "" && !known.Namespaced
}

// Everything returns the listings of every kind in these namespaces ("" is all), and at cluster scope if asked.
func (w *World) Everything(namespaces sets.Set[string], clusterScope bool) sets.Set[kube.Scope] {
	scopes := sets.New[kube.Scope]()
	for kind, served := range w.Types {
		switch {
		case served.ByName:
		case served.Namespaced:
			for namespace := range namespaces {
				scopes.Insert(kube.Scope{Kind: kind, Namespace: namespace})
			}
		case clusterScope:
			scopes.Insert(kube.Scope{Kind: kind})
		}
	}
	return scopes
}

// Put records an object that has been read. Several worlds may hold the same one, so nobody may change it afterwards.
func (w *World) Put(o *kube.Object) {
	w.put(o)
	w.Gone.Delete(o.UID)
}

// Remove records that an object is gone.
func (w *World) Remove(uid types.UID) {
	w.forget(uid)
	w.Gone.Insert(uid)
}

// Supposing returns a world in which an earlier plan had also meant to remove these objects. It shares the live objects
// with this one, and is not to be changed.
func (w *World) Supposing(traces map[types.UID]Trace) *World {
	supposed := *w
	supposed.Traced = maps.Clone(w.Traced)
	maps.Copy(supposed.Traced, traces)
	return &supposed
}
