package inventory

import (
	"maps"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Rescoped returns a copy of the inventory in which no reference is misplaced.
func (r *Inventory) Rescoped(misplaced func(kube.Ref) bool) *Inventory {
	moved := *r
	moved.Manifest, moved.Hooks, moved.GeneratedHooks = Rescope(misplaced, r.Manifest), Rescope(misplaced, r.Hooks), Rescope(misplaced, r.GeneratedHooks)
	moved.CRDFolder, moved.KeptInCRDFolder = Rescope(misplaced, r.CRDFolder), Rescope(misplaced, r.KeptInCRDFolder)
	moved.Specs, moved.SubchartCRDs = Rescope(misplaced, r.Specs), Rescope(misplaced, r.SubchartCRDs)
	return &moved
}

// Rescope returns a copy of the map in which no key is misplaced: one that is moves to cluster scope.
func Rescope[M ~map[kube.Ref]V, V any](misplaced func(kube.Ref) bool, byRef M) M {
	moved := maps.Clone(byRef)
	for ref, value := range byRef {
		if misplaced(ref) {
			delete(moved, ref)
			ref.Namespace = ""
			moved[ref] = value
		}
	}
	return moved
}
