package watch

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// rememberedReleases is the engine.OtherReleases of a watcher of all namespaces. It costs no request, and
// unpacks only the releases that could bear on the one in hand: its namesakes, and those whose footprint meets its own.
type rememberedReleases struct {
	memory   *memory
	beside   *entry
	releases []*inventory.Inventory
}

func (r *rememberedReleases) Refresh(context.Context) error {
	footprint := sets.New(r.beside.footprint...)
	var releases []*inventory.Inventory
	for _, other := range r.memory.installedWhere(func(at place, other *contents) bool {
		return at.Name == r.beside.Name || footprint.Has(anywhere) || footprint.HasAny(other.footprint...)
	}) {
		releases = append(releases, other.unpacked())
	}
	slices.SortFunc(releases, func(a, b *inventory.Inventory) int {
		return cmp.Or(cmp.Compare(a.StorageNamespace, b.StorageNamespace), cmp.Compare(a.Name, b.Name))
	})
	r.releases = releases
	return nil
}

func (r *rememberedReleases) Inventories() ([]*inventory.Inventory, sets.Set[string]) {
	return r.releases, sets.New("")
}

func (*rememberedReleases) Want(sets.Set[string]) bool  { return false }
func (*rememberedReleases) Complete() bool              { return false }
func (*rememberedReleases) Histories() []kube.ReleaseID { return nil }
func (*rememberedReleases) Gaps() []cluster.Gap         { return nil }

// anywhere is in the footprint of a release with a cluster-scoped custom resource, which can own objects in any namespace.
const anywhere = "*"

// footprintOf returns the namespaces in which a release has something, and its cluster-scoped objects.
func footprintOf(release *inventory.Inventory) []string {
	footprint := sets.New(release.Namespace, release.StorageNamespace)
	for ref := range release.Refs().Union(sets.KeySet(release.GeneratedHooks)) {
		footprint.Insert(cmp.Or(ref.Namespace, ref.String()))
		if ref.Namespace == "" && kube.Custom(ref.Kind) {
			footprint.Insert(anywhere)
		}
	}
	return footprint.UnsortedList()
}
