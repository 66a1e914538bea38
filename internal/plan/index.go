package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// index looks at a World from the sides that the rules ask from.
type index struct {
	byRef       map[Ref]*Object
	byScope     map[Scope][]*Object
	dependents  map[types.UID][]*Object
	tracesByRef map[Ref]Trace               // of two with one name, the one that tidy has deleted
	freed       sets.Set[Ref]               // the names of the manifests' objects that have gone during the run
	listedBy    map[Ref]*Inventory          // the first other release that lists an object
	knownNames  map[string]sets.Set[string] // by namespace; filled on demand
	statefulSet map[string][]statefulSet    // by namespace; filled on demand
	topLevel    []*Object                   // the labelled workloads of a named sweep; filled on demand

	// These too are filled on demand.
	signs       *ownSigns
	storedSpecs []described
	rights      *rights
	podsByName  map[string][]*Object
	byNamespace map[string][]*Object
	recorded    map[ReleaseID]bool
	claimGoes   *bool
	claimUsers  map[string]claimUsers
	ownedClaims map[Scope][]*Object

	ownReferences references
}

func newIndex(w *World) *index {
	x := &index{
		byRef: make(map[Ref]*Object, len(w.Objects)), byScope: map[Scope][]*Object{},
		dependents: map[types.UID][]*Object{}, tracesByRef: map[Ref]Trace{}, listedBy: map[Ref]*Inventory{},
		statefulSet: map[string][]statefulSet{}, freed: sets.New[Ref](), claimUsers: map[string]claimUsers{}, ownedClaims: map[Scope][]*Object{},
	}
	for _, o := range w.Objects {
		if x.byRef[o.Ref] == nil || !o.Placeholder() {
			x.byRef[o.Ref] = o
		}
		x.byScope[o.Scope()] = append(x.byScope[o.Scope()], o)
		for _, owner := range o.Owners {
			x.dependents[owner.UID] = append(x.dependents[owner.UID], o)
		}
	}
	for uid, trace := range w.Traced {
		if trace.Proof.Reason() == ReasonManifest && w.Objects[uid] == nil {
			x.freed.Insert(trace.Ref)
		}
		if trace.Ref.Name != "" && !x.tracesByRef[trace.Ref].Sent { // the journal has no names
			x.tracesByRef[trace.Ref] = trace
		}
	}
	for _, other := range w.Others {
		for ref := range other.Refs() {
			if x.listedBy[ref] == nil {
				x.listedBy[ref] = other
			}
		}
	}
	return x
}

// within returns the objects of a listing, ordered by name.
func (x *index) within(scope Scope) (objects []*Object) {
	if scope.Namespace != "" {
		objects = slices.Clone(x.byScope[scope])
	} else {
		for listing, more := range x.byScope {
			if listing.Kind == scope.Kind {
				objects = append(objects, more...)
			}
		}
	}
	sortByRef(objects)
	return objects
}

// walk visits what the roots own, and so on down, for as long as visit agrees. It visits an object once.
func (x *index) walk(roots []*Object, visit func(dependent *Object) bool) {
	seen := sets.New[types.UID]()
	for queue := roots; len(queue) > 0; queue = queue[1:] {
		for _, dependent := range x.dependents[queue[0].UID] {
			if !seen.Has(dependent.UID) {
				seen.Insert(dependent.UID)
				if visit(dependent) {
					queue = append(queue, dependent)
				}
			}
		}
	}
}

// owns reports whether a chain of owner references leads from the object with that UID up to owner.
func (x *index) owns(owner *Object, uid types.UID) bool {
	found := false
	x.walk([]*Object{owner}, func(dependent *Object) bool {
		found = found || dependent.UID == uid
		return !found
	})
	return found
}
