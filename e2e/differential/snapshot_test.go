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
	found := snapshot{}
	list := func(k kind, namespace string) error {
		items, err := w.site.metadata.Resource(w.home.resource(k)).Namespace(namespace).List(ctx, metav1.ListOptions{})
		if k == widget && apierrors.IsNotFound(err) { // its CRD has just gone, or is not served yet
			return nil
		}
		if err != nil {
			return fmt.Errorf("listing %s: %w", resources[k], err)
		}
		for _, item := range items.Items {
			inEveryNamespace := item.Name == "default" || item.Name == "kube-root-ca.crt"
			if !inEveryNamespace && strings.Contains(item.Namespace+"/"+item.Name, string(w.home)) {
				found[item.UID] = &object{
					ref: ref{k, item.Namespace, item.Name}, uid: item.UID, labels: item.Labels,
					owners: item.OwnerReferences, finalizers: item.Finalizers, terminating: item.DeletionTimestamp != nil,
				}
			}
		}
		return nil
	}

	for _, k := range w.possibleKinds() {
		if k == widget {
			continue
		}
		scope := string(w.home)
		if k.clusterScoped() {
			scope = ""
		}
		if err := list(k, scope); err != nil {
			return nil, err
		}
	}
	// No draw puts other kinds in the other namespaces.
	for other, kinds := range map[string][]kind{
		w.home.chartNamespace(): {configMap, secret, claim}, w.home.tenantNamespace(): {configMap, secret, roleBinding},
	} {
		if found.find(ref{kind: namespace, name: other}) == nil {
			continue
		}
		for _, k := range kinds {
			if err := list(k, other); err != nil {
				return nil, err
			}
		}
	}
	if found.find(w.home.widgetCRD()) != nil {
		return found, list(widget, "")
	}
	return found, nil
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
