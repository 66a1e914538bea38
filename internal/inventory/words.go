package inventory

import (
	"maps"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// ResolveWords returns the specs without their Words. A word that names one of the release's own objects becomes a pointer.
func (r *Inventory) ResolveWords() map[kube.Ref][]*kube.Spec {
	resolved, listed := make(map[kube.Ref][]*kube.Spec, len(r.Specs)), map[string][]kube.Ref{}
	for _, ref := range slices.SortedFunc(maps.Keys(r.Refs()), kube.Ref.Compare) {
		listed[kube.Digest(ref.Name)] = append(listed[kube.Digest(ref.Name)], ref)
	}
	for _, d := range r.Described() {
		spec := *d.Spec
		spec.Words, spec.Pointers = nil, slices.Clone(spec.Pointers)
		for _, word := range d.Words {
			for _, ref := range listed[word.Digest] {
				byWord := kube.Described{Spec: &kube.Spec{Words: []kube.Word{word}}, Home: d.Home}.Points(ref, "")
				if byWord != kube.DoesNotPoint {
					spec.Pointers = append(spec.Pointers, kube.Pointer{Ref: ref, UseOnly: true})
				}
			}
		}
		resolved[d.Ref] = append(resolved[d.Ref], &spec)
	}
	return resolved
}
