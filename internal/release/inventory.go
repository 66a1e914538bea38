package release

import (
	"reflect"
	"slices"

	helm "helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// inventoryBuilder gathers what revisions list into a inventory.Inventory.
type inventoryBuilder struct {
	*inventory.Inventory
	types map[kube.Kind]kube.Type
}

// newInventory takes the release to be in the namespace of its record, until a revision says otherwise.
func newInventory(s stamp, types map[kube.Kind]kube.Type) inventoryBuilder {
	return inventoryBuilder{types: types, Inventory: &inventory.Inventory{
		ReleaseID: kube.ReleaseID{Name: s.release, Namespace: s.ref.Namespace}, StorageNamespace: s.ref.Namespace,
		Manifest: map[kube.Ref]inventory.Listing{}, Hooks: map[kube.Ref]inventory.Hook{}, GeneratedHooks: map[kube.Ref]inventory.Hook{},
		CRDFolder: sets.New[kube.Ref](), Tracking: sets.New[kube.Tracking](), Instances: sets.New[string](),
		Marks: sets.New[kube.Mark](), Records: sets.New[kube.Ref](), Written: sets.New[kube.Ref](),
		KeptInCRDFolder: sets.New[kube.Ref](), Specs: map[kube.Ref][]*kube.Spec{}, Charts: sets.New[string](),
	}}
}

// add takes revisions oldest first, so that the newest one to list an object has the last word.
// reached is the highest revision that the release has had.
func (b inventoryBuilder) add(r *revision, latest bool, reached int) {
	b.Namespace, b.Revision = r.Namespace, reached
	b.Charts.Insert(r.Charts...)
	keep := map[kube.Ref]bool{} // a manifest may list an object twice
	for _, e := range r.Manifest {
		if ref := b.place(e); !e.Generated {
			keep[ref] = keep[ref] || e.Keep
			listing := inventory.Listing{Latest: latest, Keep: keep[ref], Set: e.Set}
			if selector, err := metav1.LabelSelectorAsSelector(e.Selector); e.Selector != nil && err == nil {
				listing.Selector = selector
			}
			b.Manifest[ref] = listing
			if hook, was := b.Hooks[ref]; was {
				hook.Keep = false
				b.Hooks[ref] = hook
			}
		}
	}
	for _, hook := range r.Hooks {
		b.addHook(hook, latest, reached)
	}
	for _, e := range r.CRDFolder {
		b.addToCRDFolder(e)
	}
}

func (b inventoryBuilder) addToCRDFolder(e entry) kube.Ref {
	ref := b.place(e)
	if !e.Generated {
		b.CRDFolder.Insert(ref)
	}
	if e.Keep {
		b.KeptInCRDFolder.Insert(ref)
	}
	return ref
}

func (b inventoryBuilder) addHook(stored storedHook, latest bool, reached int) {
	on := func(event helm.HookEvent) bool { return slices.Contains(stored.Events, event) }
	// The first revision, which knew whether the install hooks ran, may have been pruned.
	ran := stored.LastRun.Phase != "" || (reached > 1 && (on(helm.HookPreInstall) || on(helm.HookPostInstall)))
	for _, e := range stored.Objects {
		hooks, ref := b.Hooks, b.place(e)
		if e.Generated {
			hooks = b.GeneratedHooks
		}
		hook := hooks[ref]
		hook.Ran, hook.Keep, hook.ListItem = hook.Ran || ran, e.Keep, hook.ListItem || e.ListItem
		hook.PreDelete = hook.PreDelete || (latest && on(helm.HookPreDelete))
		hook.PostDelete = hook.PostDelete || (latest && on(helm.HookPostDelete))
		if e.Generated && stored.LastRun.Phase != "" {
			hook.Runs = append(hook.Runs, inventory.Period{Start: stored.LastRun.StartedAt.Time, End: stored.LastRun.CompletedAt.Time})
		}
		hooks[ref] = hook
	}
}

// place returns where Helm puts the object, and notes its labels, marks and Spec.
func (b inventoryBuilder) place(e entry) kube.Ref {
	ref := e.Ref
	if served, known := b.types[ref.Kind]; known && !served.Namespaced {
		ref.Namespace = ""
	} else if ref.Namespace == "" {
		ref.Namespace = b.Namespace
	}
	for _, written := range e.Writes {
		written.Namespace = ref.Namespace
		b.Written.Insert(written)
	}
	if e.Spec != nil && !slices.ContainsFunc(b.Specs[ref], func(known *kube.Spec) bool { return reflect.DeepEqual(known, e.Spec) }) {
		b.Specs[ref] = append(b.Specs[ref], e.Spec)
	}
	b.Tracking.Insert(e.Tracking...)
	b.Instances.Insert(e.Instances...)
	b.Marks.Insert(e.Marks...)
	return ref
}
