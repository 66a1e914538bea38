package differential

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// object is what the test sees of a live object.
type object struct {
	ref
	uid         types.UID
	labels      map[string]string
	owners      []metav1.OwnerReference
	finalizers  []string
	terminating bool
}

func (o *object) hasFinalizer(name string) bool { return slices.Contains(o.finalizers, name) }

// snapshot is all of a twin's objects, but for Events and what Kubernetes puts in every namespace.
type snapshot map[types.UID]*object

func (w *twin) snapshot(ctx context.Context) (snapshot, error) {
	return w.snapshotOf(ctx, w.possibleKinds()...)
}

// snapshotOf has the twin's objects of those kinds, and the Namespaces and CRD that hold them. Listings are most of the API
// server's work here, so a caller names no more kinds than it needs.
func (w *twin) snapshotOf(ctx context.Context, kinds ...kind) (snapshot, error) {
	kinds = slices.Clone(kinds)
	var scopes []ref
	for _, other := range []string{w.home.chartNamespace(), w.home.tenantNamespace()} {
		for _, k := range w.kindsIn(other) {
			if slices.Contains(kinds, k) {
				scopes, kinds = append(scopes, ref{kind: k, namespace: other}), append(kinds, namespace)
			}
		}
	}
	if slices.Contains(kinds, widget) {
		kinds = append(kinds, crd)
	}
	for _, k := range slices.Compact(slices.Sorted(slices.Values(kinds))) {
		scopes = append(scopes, w.home.ref(k, ""))
	}
	found := snapshot{}
	for _, scope := range scopes {
		if err := w.list(ctx, scope, found); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// list adds the twin's objects that have the scope's kind and namespace.
func (w *twin) list(ctx context.Context, scope ref, found snapshot) error {
	items, err := w.clientFor(scope).List(ctx, metav1.ListOptions{})
	if scope.kind == widget && apierrors.IsNotFound(err) { // its CRD is gone, or is not served yet
		return nil
	}
	if err != nil {
		return fmt.Errorf("listing %s: %w", resources[scope.kind], err)
	}
	for _, item := range items.Items {
		inEveryNamespace := item.Name == "default" || item.Name == "kube-root-ca.crt"
		if !inEveryNamespace && strings.Contains(item.Namespace+"/"+item.Name, string(w.home)) {
			found[item.UID] = &object{
				ref: ref{scope.kind, item.Namespace, item.Name}, uid: item.UID, labels: item.Labels,
				owners: item.OwnerReferences, finalizers: item.Finalizers, terminating: item.DeletionTimestamp != nil,
			}
		}
	}
	return nil
}

// kindsIn returns the kinds that the draw puts in a namespace other than the release's.
func (d draw) kindsIn(other string) (kinds []kind) {
	for _, o := range d.chart.objects {
		if o.namespace == other {
			kinds = append(kinds, o.kind)
		}
	}
	for _, s := range d.strangers {
		if s.namespace == other {
			kinds = append(kinds, s.kind)
		}
		if s.owns != nil && s.owns.namespace == other {
			kinds = append(kinds, s.owns.kind)
		}
	}
	if d.neighbour != nil && d.neighbour.namespace == other {
		kinds = append(kinds, configMap, secret)
	}
	return slices.Compact(slices.Sorted(slices.Values(kinds)))
}

// possibleKinds returns the kinds that the draw can give rise to. Listing no others saves much of the API server's time.
func (d draw) possibleKinds() []kind {
	kinds := []kind{namespace, configMap, secret, claim}
	objects := d.chart.objects
	if d.neighbour != nil {
		objects = slices.Concat(objects, d.neighbour.chart.objects)
	}
	for _, o := range objects {
		kinds = append(kinds, o.kind)
		for _, link := range o.chain {
			kinds = append(kinds, link.kind)
		}
	}
	for _, s := range d.strangers {
		kinds = append(kinds, s.kind)
	}
	for _, i := range d.intruders {
		kinds = append(kinds, i.kind)
	}
	if d.operator != nil {
		kinds = append(kinds, lease)
	}
	for i := 0; i < len(kinds); i++ {
		kinds = append(kinds, createdByControllers[kinds[i]]...)
	}
	if slices.Contains(kinds, service) {
		kinds = append(kinds, endpoints)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

func (s snapshot) sorted() []*object {
	return slices.SortedFunc(maps.Values(s), func(a, b *object) int { return cmp.Compare(a.String(), b.String()) })
}

func (s snapshot) filter(matches func(*object) bool) []*object {
	return slices.DeleteFunc(s.sorted(), func(o *object) bool { return !matches(o) })
}

// find returns the object of that name, or nil.
func (s snapshot) find(name ref) *object {
	for _, o := range s {
		if o.ref == name {
			return o
		}
	}
	return nil
}

// has reports whether an object of that name exists, and has not been deleted.
func (s snapshot) has(name ref) bool { return s.find(name) != nil && !s.find(name).terminating }

// ownersOf returns those of the object's owners that exist.
func (s snapshot) ownersOf(o *object) (owners []*object) {
	for _, reference := range o.owners {
		if owner := s[reference.UID]; owner != nil {
			owners = append(owners, owner)
		}
	}
	return owners
}

func (s snapshot) dependentsOf(owner *object) []*object {
	return s.filter(func(o *object) bool { return slices.Contains(s.ownersOf(o), owner) })
}

// contentsOf returns what is in a Namespace, or the objects of a CRD.
func (s snapshot) contentsOf(container *object) []*object {
	return s.filter(func(o *object) bool { return container.contains(o) })
}

func (o *object) contains(other *object) bool {
	return (o.kind == namespace && other.namespace == o.name) || (o.kind == crd && other.kind == widget)
}

// lost reports whether an object of an earlier snapshot has been deleted since, even if a finalizer still holds it.
func (s snapshot) lost(earlier *object) bool {
	now := s[earlier.uid]
	return now == nil || (now.terminating && !earlier.terminating)
}
