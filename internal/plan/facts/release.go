package facts

import (
	"cmp"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Release is what is known of the release in hand. Its Inventory is empty if the Evidence is Nothing, and has only the
// ID if that is Name.
type Release struct {
	*inventory.Inventory
	Evidence Evidence

	// These are worked out on demand.
	stored     []kube.Described
	rights     *kube.Rights
	references kube.References
}

var noRelease = &inventory.Inventory{}

func (w *World) releaseFacts(release *inventory.Inventory, evidence Evidence) *Release {
	if release = cmp.Or(release, noRelease); w.release == nil || w.release.Inventory != release || w.release.Evidence != evidence {
		w.release = &Release{Inventory: release, Evidence: evidence}
	}
	return w.release
}

// Stored returns the objects of the release's manifests and hooks, with their Specs.
func (r *Release) Stored() []kube.Described {
	if r.stored == nil {
		r.stored = r.Described()
	}
	return r.stored
}

// Rights returns what the stored RBAC objects allow.
func (r *Release) Rights() kube.Rights {
	if r.rights == nil {
		r.rights = new(kube.RightsOf(r.Stored()))
	}
	return *r.rights
}

// manifestReferences has what a rollback would create again. It may go to any stored revision, and by default not to the last.
func (r *Release) manifestReferences() kube.References {
	if r.references == nil {
		r.references = kube.ReferencesOf(slices.DeleteFunc(slices.Clone(r.Stored()), func(d kube.Described) bool {
			_, listed := r.Manifest[d.Ref]
			return !listed
		}))
	}
	return r.references
}
