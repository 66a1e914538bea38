package release

import (
	"cmp"
	"maps"

	helm "helm.sh/helm/v3/pkg/release"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
)

// Busy returns the state of a release that Helm, or an uninstall, is in the middle of changing. It is empty for any other.
func (h *History) Busy() string {
	switch status := h.latest().body.Info.Status; {
	case status.IsPending():
		return status.String()
	case status == helm.StatusUninstalling, unfinished(h.Load()):
		return helm.StatusUninstalling.String()
	}
	return ""
}

// ForPrune returns the inventory with its Revisions, and with all that a current one lists marked as Latest.
func (h *History) ForPrune() (*inventory.Inventory, error) {
	all, first, documents := *h.Inventory, h.firstCurrent(), parser{}
	all.Manifest = maps.Clone(all.Manifest)
	for i, r := range h.records {
		parsed, err := documents.revision(r)
		if err != nil {
			return nil, &CorruptError{err} // it may list anything, or need it after a rollback
		}
		one := newInventory(r.stamp, h.store.client.KnownTypes())
		one.add(parsed, true, r.revision)
		all.Revisions = append(all.Revisions, inventory.Revision{Inventory: one.Inventory, Current: i >= first, Deployed: cmp.Or(r.created, r.body.Info.LastDeployed.Time)})
		for ref := range one.Manifest {
			listing := all.Manifest[ref]
			listing.Latest = listing.Latest || i >= first
			all.Manifest[ref] = listing
		}
	}
	return &all, nil
}

// firstCurrent returns the position of the deployed revision. Of two, it takes the earlier. If none is deployed, as after
// some failed rollbacks, the last one that was may still be running, and if none ever was, any may be.
func (h *History) firstCurrent() (position int) {
	for i, r := range h.records {
		if r.status == helm.StatusDeployed {
			return i
		}
		if r.status == helm.StatusSuperseded {
			position = i
		}
	}
	return position
}

// DeployedRevision returns the number of the revision that runs or, if none ever did, of the first that is stored.
func (h *History) DeployedRevision() int { return h.records[h.firstCurrent()].revision }
