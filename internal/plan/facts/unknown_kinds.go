package facts

import (
	"maps"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// UnknownResources returns one custom resource from each listing that the release needs and that could not be read.
func (f *Facts) UnknownResources() []kube.Ref {
	first := map[kube.Scope]kube.Ref{}
	consider := func(ref kube.Ref) {
		scope := ref.Scope()
		if !kube.Custom(ref.Kind) || f.Cluster.Listed(scope) || f.Cluster.ReadByName(scope) {
			return
		}
		if known, found := first[scope]; !found || ref.Compare(known) < 0 {
			first[scope] = ref
		}
	}
	for ref, listing := range f.Release.Manifest {
		if !listing.Keep {
			consider(ref)
		}
	}
	for ref, hook := range f.Release.Hooks {
		if hook.Ran && !hook.Keep {
			consider(ref)
		}
	}
	return slices.SortedFunc(maps.Values(first), kube.Ref.Compare)
}
