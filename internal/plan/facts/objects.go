package facts

import (
	"iter"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// objects are the live objects. They are indexed as they arrive, so that a plan costs only what it looks at.
type objects struct {
	byUID      map[types.UID]*held
	listings   map[kube.Kind]map[string]*listing // by namespace
	dependents map[types.UID][]*kube.Object
}

type held struct {
	*kube.Object
	// unrelatedTo is a release that has been found to have no tie to this version of the object.
	unrelatedTo *Release
}

// listing is the objects of one kind in one namespace.
type listing struct {
	// ByName has the newest last. A name has two objects when it was read before and after a re-create, or for a foreseen hook.
	byName map[string][]*kube.Object
	count  int

	// These are worked out on demand, and dropped at every change.
	sorted, unread []*kube.Object
	references     kube.References
	records        []storedRecord
}

// storedRecord is one of Helm's records.
type storedRecord struct {
	uid     types.UID
	release string
}

func newObjects() objects {
	return objects{byUID: map[types.UID]*held{}, listings: map[kube.Kind]map[string]*listing{}, dependents: map[types.UID][]*kube.Object{}}
}

// Object returns the live object with that UID, or nil.
func (x *objects) Object(uid types.UID) *kube.Object {
	if found := x.byUID[uid]; found != nil {
		return found.Object
	}
	return nil
}

// Objects yields the live objects, in no order. The caller may remove them meanwhile.
func (x *objects) Objects() iter.Seq[*kube.Object] {
	return func(yield func(*kube.Object) bool) {
		for _, found := range x.byUID {
			if !yield(found.Object) {
				return
			}
		}
	}
}

// Named returns the objects that have been seen under a name, and not seen to go.
func (x *objects) Named(ref kube.Ref) []*kube.Object {
	if l := x.listings[ref.Kind][ref.Namespace]; l != nil {
		return l.byName[ref.Name]
	}
	return nil
}

// In returns the objects of a scope, ordered by namespace and name. The caller must not change the slice.
func (x *objects) In(scope kube.Scope) (all []*kube.Object) {
	listings := x.listingsIn(scope)
	if len(listings) == 1 {
		return listings[0].inOrder()
	}
	for _, l := range listings {
		all = append(all, l.inOrder()...)
	}
	return all
}

// Count returns how many objects a scope has.
func (x *objects) Count(scope kube.Scope) (count int) {
	for _, l := range x.listingsIn(scope) {
		count += l.count
	}
	return count
}

func (x *objects) listingsIn(scope kube.Scope) (found []*listing) {
	byNamespace := x.listings[scope.Kind]
	if scope.Namespace != "" {
		if l := byNamespace[scope.Namespace]; l != nil {
			return []*listing{l}
		}
		return nil
	}
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		found = append(found, byNamespace[namespace])
	}
	return found
}

func (x *objects) put(o *kube.Object) {
	if x.Object(o.UID) == o {
		return
	}
	x.forget(o.UID)
	x.byUID[o.UID] = &held{Object: o}
	if x.listings[o.Kind] == nil {
		x.listings[o.Kind] = map[string]*listing{}
	}
	l := x.listings[o.Kind][o.Namespace]
	if l == nil {
		l = &listing{byName: map[string][]*kube.Object{}}
		x.listings[o.Kind][o.Namespace] = l
	}
	l.byName[o.Name] = append(l.byName[o.Name], o)
	*l = listing{byName: l.byName, count: l.count + 1}
	for _, owner := range o.Owners {
		x.dependents[owner.UID] = append(x.dependents[owner.UID], o)
	}
}

func (x *objects) forget(uid types.UID) {
	o := x.Object(uid)
	if o == nil {
		return
	}
	delete(x.byUID, uid)
	l := x.listings[o.Kind][o.Namespace]
	drop(l.byName, o.Name, o)
	*l = listing{byName: l.byName, count: l.count - 1}
	for _, owner := range o.Owners {
		drop(x.dependents, owner.UID, o)
	}
}

func drop[K comparable](from map[K][]*kube.Object, key K, o *kube.Object) {
	if from[key] = slices.DeleteFunc(from[key], func(other *kube.Object) bool { return other == o }); len(from[key]) == 0 {
		delete(from, key)
	}
}

func (l *listing) inOrder() []*kube.Object {
	if l.sorted == nil {
		l.sorted = make([]*kube.Object, 0, len(l.byName))
		for _, name := range slices.Sorted(maps.Keys(l.byName)) {
			l.sorted = append(l.sorted, l.byName[name]...)
		}
		l.sorted = slices.Clip(l.sorted)
	}
	return l.sorted
}

// referring returns what the objects that were read in full refer to, and the objects that were not.
func (l *listing) referring() (kube.References, []*kube.Object) {
	if l.references == nil {
		l.references = kube.References{}
		for _, o := range l.inOrder() {
			if o.Spec == nil {
				l.unread = append(l.unread, o)
			} else {
				l.references.Add(o.Described())
			}
		}
	}
	return l.references, l.unread
}

// helmRecords returns those among the objects.
func (l *listing) helmRecords() []storedRecord {
	if l.records == nil {
		l.records = []storedRecord{}
		for _, o := range l.inOrder() {
			if kube.IsRecord(o) {
				l.records = append(l.records, storedRecord{o.UID, o.Labels["name"]})
			}
		}
	}
	return l.records
}
