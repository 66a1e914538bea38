package plan

import (
	"slices"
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
}

// World is what has been seen of the cluster. Whatever it does not say is unknown, never absent.
type World struct {
	Types        map[Kind]Type
	Undiscovered sets.Set[string] // API groups that did not say which kinds they serve
	Objects      map[types.UID]*Object
	Read         sets.Set[Scope]     // listings that succeeded at the last try
	Mounts       sets.Set[string]    // namespaces whose pods were read with their volumes
	Gone         sets.Set[types.UID] // seen to go
	Missing      sets.Set[Sought]    // owners that were looked up and not found
	Alive        sets.Set[types.UID] // owners that were looked up and found, outside the listings
	Others       []*Release          // the other installed releases
	OthersRead   bool
	Traced       map[types.UID]Trace
	Began        time.Time // when the run began, by the API server's clock
	Now          time.Time // by the same clock
}

// NewWorld returns a world of which nothing has been seen.
func NewWorld() *World {
	return &World{
		Objects: map[types.UID]*Object{}, Traced: map[types.UID]Trace{},
		Read: sets.New[Scope](), Mounts: sets.New[string](), Gone: sets.New[types.UID](),
		Missing: sets.New[Sought](), Alive: sets.New[types.UID](),
	}
}

// Sought is an owner, in the place where one of its dependents says that it is.
type Sought struct {
	Ref
	UID types.UID
}

// Trace is the memory that an earlier pass, or an interrupted run, planned an object's removal.
// It outlives the object, so that what the object leaves behind can still be tied to the release.
type Trace struct {
	Ref       Ref
	Reason    Reason
	Set       *ClaimSet
	TheirSet  bool // the claims of Set are another release's
	Sent      bool // tidy has deleted it
	Journaled bool // an interrupted run left the UID in the record, and nothing more may be known
}

// Complete reports whether every object in the scope is in Objects.
func (w *World) Complete(scope Scope) bool {
	if w.Read.Has(scope) || w.Read.Has(Scope{Kind: scope.Kind}) {
		return true
	}
	_, served := w.Types[scope.Kind]
	return !served && !w.Undiscovered.Has(scope.Kind.Group)
}

func (w *World) allComplete(kinds []Kind, namespace string) bool {
	return !slices.ContainsFunc(kinds, func(kind Kind) bool { return !w.Complete(Scope{Kind: kind, Namespace: namespace}) })
}

// Locate returns where the collector would look for an owner. It has no answer for a kind that is
// not served, or for a namespaced owner of a cluster-scoped object.
func (w *World) Locate(dependent *Object, owner Owner) (Ref, bool) {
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
