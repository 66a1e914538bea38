package plan

import "slices"

// requested proves what a --delete-* flag can ask for. An object from the chart's crds/ folder has the
// proof without the flag too, so that the guard shared lists it as kept. Helm skips such an object if
// it exists already, so it is the release's only if Helm wrote it.
func requested(v view, o *Object) (Proof, bool) {
	switch {
	case v.release().CRDFolder.Has(o.Ref):
		return ProofRequested, writtenByHelm(v, o)
	case o.Kind == Namespace:
		return ProofRequested, v.options().DeleteNamespace && o.Name == v.release().Namespace
	}
	return ProofRequested, len(o.Backends) > 0 && v.options().DeleteWebhooks && len(deadBackends(v, o)) == len(o.Backends)
}

// deadBackends returns those of the Services that a webhook configuration or APIService calls that go with the release.
func deadBackends(v view, o *Object) []Ref {
	return slices.DeleteFunc(slices.Clone(o.Backends), func(service Ref) bool { return !serviceGoes(v, service) })
}
