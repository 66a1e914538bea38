package facts

import (
	"cmp"
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Cluster is what has been seen of the live objects.
type Cluster struct {
	world     *World
	questions Questions

	// These are worked out on demand.
	byNamespace map[string][]*kube.Object
	podsByName  map[string][]*kube.Object
	ownedClaims map[kube.Scope][]*kube.Object
}

func newCluster(world *World, questions Questions) *Cluster {
	return &Cluster{world: world, questions: questions, byNamespace: map[string][]*kube.Object{}, ownedClaims: map[kube.Scope][]*kube.Object{}}
}

// All yields every object, in no order.
func (c *Cluster) All() iter.Seq[*kube.Object] { return c.world.Objects() }

// ByUID returns the live object, or nil.
func (c *Cluster) ByUID(uid types.UID) *kube.Object { return c.world.Object(uid) }

// ByName returns the live object, or nil. It prefers one that exists to a hook that a dry run foresees.
func (c *Cluster) ByName(ref kube.Ref) (found *kube.Object) {
	for _, o := range c.world.Named(ref) {
		if found == nil || !o.Placeholder() {
			found = o
		}
	}
	return found
}

// In returns the objects of a listing, ordered by name. The caller must not change the slice.
func (c *Cluster) In(scope kube.Scope) []*kube.Object { return c.world.In(scope) }

// InNamespace returns the objects in a namespace, ordered by kind and name.
func (c *Cluster) InNamespace(namespace string) []*kube.Object {
	objects, known := c.byNamespace[namespace]
	if !known {
		var listings [][]*kube.Object
		for _, byNamespace := range c.world.listings {
			if l := byNamespace[namespace]; l != nil && len(l.byName) > 0 {
				listings = append(listings, l.inOrder())
			}
		}
		slices.SortFunc(listings, func(a, b []*kube.Object) int { return a[0].Compare(b[0].Ref) })
		objects = slices.Concat(listings...)
		c.byNamespace[namespace] = objects
	}
	return objects
}

// Served returns the kinds that the cluster serves.
func (c *Cluster) Served() map[kube.Kind]kube.Type { return c.world.Types }

// TypeOf returns what is known of a kind, served or not.
func (c *Cluster) TypeOf(kind kube.Kind) kube.Type { return c.world.TypeOf(kind) }

// Ask leaves the question of what is in these listings. The answer shows in Listed.
func (c *Cluster) Ask(scopes ...kube.Scope) { c.questions.Scopes.Insert(scopes...) }

// AskForEverything asks for the listings of every kind in these namespaces ("" is all), and perhaps at cluster scope.
func (c *Cluster) AskForEverything(namespaces sets.Set[string], clusterScope bool) {
	c.Ask(c.world.Everything(namespaces, clusterScope).UnsortedList()...)
}

// Listed reports whether every object in the scope has been seen.
func (c *Cluster) Listed(scope kube.Scope) bool { return c.world.Complete(scope) }

// Complete reports whether the listings of these kinds in the namespace have been read.
func (c *Cluster) Complete(namespace string, kinds ...kube.Kind) bool {
	return !slices.ContainsFunc(kinds, func(kind kube.Kind) bool { return !c.Listed(kube.Scope{Kind: kind, Namespace: namespace}) })
}

// ListingFailed reports whether the scope could not be listed, for another cause than RBAC.
func (c *Cluster) ListingFailed(scope kube.Scope) bool {
	return c.world.Failed.Has(scope) && !c.Listed(scope)
}

// ReadByName reports whether the release's objects in a scope without a listing were all read one by one.
func (c *Cluster) ReadByName(scope kube.Scope) bool { return c.world.ByName.Has(scope) }

// SeenToGo reports whether the object went during this run.
func (c *Cluster) SeenToGo(uid types.UID) bool { return c.world.Gone.Has(uid) }

// SpecKnown reports whether the object has been read in full.
func (c *Cluster) SpecKnown(o *kube.Object) bool {
	if o.Spec == nil && !o.Placeholder() {
		c.questions.Specs.Insert(o.UID)
	}
	return o.Spec != nil
}

// NameUnread reports whether it is unknown if an object of a served kind has the name.
func (c *Cluster) NameUnread(ref kube.Ref) bool {
	_, served := c.world.Types[ref.Kind]
	return served && c.ByName(ref) == nil && !c.Listed(ref.Scope()) && !c.world.ByName.Has(ref.Scope())
}

// FailedKinds returns the kinds whose listing in the namespace has failed. At cluster scope, that is anywhere.
func (c *Cluster) FailedKinds(namespace string) (kinds []kube.Kind) {
	for scope := range c.world.Failed {
		if (namespace == "" || scope.Namespace == namespace || (scope.Namespace == "" && c.world.Types[scope.Kind].Namespaced)) &&
			!c.Complete(cmp.Or(namespace, scope.Namespace), scope.Kind) {
			kinds = append(kinds, scope.Kind)
		}
	}
	return kinds
}
