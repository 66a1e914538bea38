package plan

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Scope is one listing: a kind in a namespace or, with none, everywhere.
type Scope struct {
	Kind      Kind
	Namespace string
}

// Holds reports whether the listing covers the object.
func (s Scope) Holds(ref Ref) bool {
	return s.Kind == ref.Kind && (s.Namespace == "" || s.Namespace == ref.Namespace)
}

// Type is a kind that the cluster serves.
type Type struct {
	Namespaced bool
	Resource   string // plural.group, which is also the name of a custom kind's CRD
	// ByName kinds are not listed, and are read only where a release names an object: Events, and kinds without the verb list.
	ByName bool
}

// World is what has been seen of the cluster. Whatever it does not say is unknown, never absent.
type World struct {
	Types        map[Kind]Type
	Undiscovered sets.Set[string] // API groups that did not say which kinds they serve
	// Unserved are kinds that are not served although objects of them may exist, with what has been learnt of each.
	Unserved    map[Kind]Type
	ByName      sets.Set[Scope] // scopes without a listing, whose named objects were all read one by one
	Objects     map[types.UID]*Object
	Read        sets.Set[Scope]     // listings that succeeded at the last try
	Failed      sets.Set[Scope]     // listings that did not, for another cause than RBAC
	Mounts      sets.Set[string]    // namespaces whose pods were read with their volumes
	Gone        sets.Set[types.UID] // seen to go
	Missing     sets.Set[OwnerKey]  // owners that were looked up and not found
	Alive       sets.Set[types.UID] // owners that were looked up and found, outside the listings
	Others      []*Inventory        // the other installed releases; only their names, until their records are read
	RecordsRead sets.Set[string]    // namespaces whose records Others has in full; "" is all
	// AllRecordsRead is true if Others has the releases of every namespace, from both Secrets and ConfigMaps.
	AllRecordsRead bool
	Began          time.Time // when the run began, by the API server's clock
	Now            time.Time // by the same clock
	Memory
}

// NewWorld returns a world of which nothing has been seen.
func NewWorld() *World {
	return &World{
		Objects: map[types.UID]*Object{}, Memory: newMemory(), Unserved: map[Kind]Type{}, ByName: sets.New[Scope](),
		Read: sets.New[Scope](), Failed: sets.New[Scope](), Mounts: sets.New[string](), Gone: sets.New[types.UID](),
		Missing: sets.New[OwnerKey](), Alive: sets.New[types.UID](),
	}
}

// OwnerKey is an owner, in the place where one of its dependents says that it is.
type OwnerKey struct {
	Ref
	UID types.UID
}

// Complete reports whether every object in the scope is in Objects.
func (w *World) Complete(scope Scope) bool {
	if w.Read.Has(scope) || w.Read.Has(Scope{Kind: scope.Kind}) {
		return true
	}
	_, served := w.Types[scope.Kind]
	_, unknown := w.Unserved[scope.Kind]
	return !served && !unknown && !w.Undiscovered.Has(scope.Kind.Group)
}

// TypeOf returns what is known of a kind, served or not. It is zero if nothing is.
func (w *World) TypeOf(kind Kind) Type { return cmp.Or(w.Types[kind], w.Unserved[kind]) }

// Everything returns the listings of every kind in these namespaces ("" is all), and at cluster scope if asked.
func (w *World) Everything(namespaces sets.Set[string], clusterScope bool) sets.Set[Scope] {
	scopes := sets.New[Scope]()
	for kind, served := range w.Types {
		switch {
		case served.ByName:
		case served.Namespaced:
			for namespace := range namespaces {
				scopes.Insert(Scope{Kind: kind, Namespace: namespace})
			}
		case clusterScope:
			scopes.Insert(Scope{Kind: kind})
		}
	}
	return scopes
}

// locate returns where the collector would look for an owner. It has no answer for a kind that is
// not served, or for a namespaced owner of a cluster-scoped object.
func (w *World) locate(dependent *Object, owner Owner) (Ref, bool) {
	ownerType, served := w.Types[owner.Kind]
	ref := Ref{Kind: owner.Kind, Name: owner.Name}
	if ownerType.Namespaced {
		ref.Namespace = dependent.Namespace
	}
	return ref, served && (!ownerType.Namespaced || dependent.Namespace != "")
}

// Remove records that an object is gone.
func (w *World) Remove(uid types.UID) {
	delete(w.Objects, uid)
	w.Gone.Insert(uid)
}
