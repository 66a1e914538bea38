package plan

import "maps"

// Misplaced reports whether the reference gives a namespace to an object whose kind is known to have none. That
// happens if a manifest is read while nothing tells the kind's scope, as when its API is down.
func (w *World) Misplaced(ref Ref) bool {
	known := w.TypeOf(ref.Kind)
	return ref.Namespace != "" && known.Resource != "" && !known.Namespaced
}

// Rescoped returns a copy of the inventory in which no reference is Misplaced.
func (r *Inventory) Rescoped(w *World) *Inventory {
	moved := *r
	moved.Manifest, moved.Hooks, moved.GeneratedHooks = Rescope(w, r.Manifest), Rescope(w, r.Hooks), Rescope(w, r.GeneratedHooks)
	moved.CRDFolder, moved.KeptInCRDFolder = Rescope(w, r.CRDFolder), Rescope(w, r.KeptInCRDFolder)
	moved.Specs, moved.SubchartCRDs = Rescope(w, r.Specs), Rescope(w, r.SubchartCRDs)
	return &moved
}

// Rescope returns a copy of the map in which no key is Misplaced.
func Rescope[M ~map[Ref]V, V any](w *World, byRef M) M {
	moved := maps.Clone(byRef)
	for ref, value := range byRef {
		if w.Misplaced(ref) {
			delete(moved, ref)
			ref.Namespace = ""
			moved[ref] = value
		}
	}
	return moved
}
