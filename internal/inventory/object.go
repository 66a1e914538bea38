package inventory

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// This file has what an inventory alone can tell of a live object.

// AnnotatedOn reports whether the object's live annotations name this release and its namespace.
func (r *Inventory) AnnotatedOn(o *kube.Object) bool {
	id, _ := o.HelmRelease()
	return id.Name == r.Name && r.LivesIn(id.Namespace)
}

// AnnotatedForOther reports whether the object's live annotations name another release, or another namespace.
func (r *Inventory) AnnotatedForOther(o *kube.Object) bool {
	id, _ := o.HelmRelease()
	return (id.Name != "" && id.Name != r.Name) || (id.Namespace != "" && !r.LivesIn(id.Namespace))
}

// NoOlder reports whether the object was created in the same second as the release, or later.
func (r *Inventory) NoOlder(o *kube.Object) bool {
	return !r.Installed.IsZero() && !o.Created.Before(r.Installed)
}

// UninstallBeganBefore reports whether the object was created after an earlier run had begun to delete the release.
func (r *Inventory) UninstallBeganBefore(o *kube.Object) bool {
	return !r.UninstallBegan.IsZero() && o.Created.After(r.UninstallBegan)
}

// HookOf returns the stored hook that has the object's name, or its generateName.
func (r *Inventory) HookOf(o *kube.Object) (Hook, bool) {
	if hook, named := r.Hooks[o.Ref]; named {
		return hook, true
	}
	hook, generated := r.GeneratedHooks[o.GeneratedRef()]
	return hook, generated && o.Annotated(track.HelmHook)
}

// HasLabelsOf reports whether the object is in the release's namespace, and has its instance label or a workload's whole selector.
func (r *Inventory) HasLabelsOf(o *kube.Object) bool {
	return o.Namespace == r.Namespace && (kube.InstanceOf(o) == r.Name || r.HasSelectorOf(o))
}

func (r *Inventory) HasSelectorOf(o *kube.Object) bool {
	for ref, listing := range r.Manifest {
		if ref.Kind == kube.Service || ref.Namespace != o.Namespace || listing.Selector == nil {
			continue
		}
		// A selector that only rules labels out matches an object that has none.
		if listing.Selector.Matches(o.Labels) && !listing.Selector.Matches(labels.Set{}) {
			return true
		}
	}
	return false
}

// Selects reports whether one of the release's workloads would take the object for its own.
func (r *Inventory) Selects(o *kube.Object) bool {
	if o.Kind != kube.Pod && o.Kind != kube.ReplicaSet && o.Kind != kube.ControllerRevision {
		return false
	}
	for ref, listing := range r.Manifest {
		if ref.Kind != kube.Service && ref.Namespace == o.Namespace && listing.Selector != nil && listing.Selector.Matches(o.Labels) {
			return true
		}
	}
	return false
}

func (r *Inventory) Reaches(namespace string) bool {
	if r.Namespace == namespace {
		return true
	}
	for ref := range r.Manifest {
		if ref.Namespace == namespace {
			return true
		}
	}
	return false
}
