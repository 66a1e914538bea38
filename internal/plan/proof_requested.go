package plan

import "slices"

// requested proves what a --delete-* flag can ask for. An object from a crds/ folder, and a Namespace
// that --create-namespace made, have the proof without the flag too, so that the guard shared lists them
// as kept. Helm skips an object in crds/ if it exists already, so it is the release's only if Helm wrote it.
func requested(v view, o *Object) (Proof, bool) {
	switch {
	case v.release().CRDFolder.Has(o.Ref):
		_, ofSubchart := v.release().SubchartCRDs[o.Ref]
		// An object with no fields, such as an empty ConfigMap, has no field manager whoever made it. Only its age can tell.
		fieldless := len(o.Managers) == 0 && o.Kind != CRD
		return ProofRequested, writtenByHelm(v, o) && ((!ofSubchart && !fieldless) || createdByInstall(v, o))
	case o.Kind == Namespace:
		_, annotated := o.HelmRelease()
		byCreateNamespace := !annotated && len(o.Managers) > 0 && createdByInstall(v, o)
		return ProofRequested, o.Name == v.release().Namespace && (v.options().DeleteNamespace || byCreateNamespace)
	}
	return ProofRequested, len(o.Backends) > 0 && v.options().DeleteWebhooks && len(deadBackends(v, o)) == len(o.Backends)
}

// deadBackends returns those of the Services that a webhook configuration or APIService calls that go with the release.
func deadBackends(v view, o *Object) []Ref {
	return slices.DeleteFunc(slices.Clone(o.Backends), func(service Ref) bool { return !serviceGoes(v, service) })
}
