package watch

import (
	"sync"
	"time"
	"weak"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// entry is an inventory as the watcher keeps it: all that the watcher needs of a release once its record has gone. It holds no Secret's values.
type entry struct {
	header
	*contents
}

// header is the part of an inventory that changes without the release's objects changing. It is a stored format.
type header struct {
	Name             string `json:"name"`
	Namespace        string `json:"namespace"`
	StorageNamespace string `json:"storageNamespace"`
	Driver           driver `json:"driver"`
	// RecordUID and RecordVersion are those of the latest record, when the inventory was made.
	RecordUID     string `json:"recordUID"`
	RecordVersion string `json:"recordResourceVersion"`

	Revision int `json:"revision,omitempty"`

	// Protected is true if the release has the label helm-tidy/protect.
	Protected bool `json:"protected,omitempty"`
	// DeploymentSeen is true if the object that asked a deployer for the release was in this cluster.
	DeploymentSeen bool `json:"deploymentSeen,omitempty"`
	// UninstallSeen is true if the watcher saw the record in the status uninstalling.
	UninstallSeen bool `json:"uninstallSeen,omitempty"`
	// AwaitsPurge is true once all is finished but what the kept history needs.
	AwaitsPurge bool `json:"awaitsPurge,omitempty"`

	UninstallBegan time.Time `json:"uninstallBegan,omitzero"`
	UninstallEnded time.Time `json:"uninstallEnded,omitzero"`
	// Traced is the journal of an unfinished attempt, as facts.FormatNotes gives it.
	Traced []string `json:"traced,omitempty"`
}

func (h header) place() place {
	return place{Driver: h.Driver, Namespace: h.StorageNamespace, Name: h.Name}
}

// contents is what a release lists. It is kept compressed, which takes a tenth of the memory, and never changes.
type contents struct {
	id               kube.ReleaseID
	storageNamespace string
	packed           []byte // nil if the record could not be read
	footprint        []string
	// version is the format in which packed was stored. It is zero if packed was made from the records.
	version int

	mu    sync.Mutex
	inUse weak.Pointer[inventory.Inventory]
}

func pack(release *inventory.Inventory) *contents {
	return &contents{id: release.ReleaseID, storageNamespace: release.StorageNamespace, packed: release.Pack(), footprint: footprintOf(release)}
}

// unreadable stands for a release that may list anything.
func unreadable(at place) *contents {
	return &contents{id: kube.ReleaseID{Name: at.Name, Namespace: at.Namespace}, storageNamespace: at.Namespace, footprint: []string{at.Namespace}}
}

// checkPacked returns the contents of a stored inventory, if they can be decoded.
func checkPacked(h header, version int, packed []byte) (*contents, error) {
	c := &contents{id: kube.ReleaseID{Name: h.Name, Namespace: h.Namespace}, storageNamespace: h.StorageNamespace, packed: packed, version: version}
	release, err := c.decode()
	if err == nil {
		c.footprint = footprintOf(release)
	}
	return c, err
}

func (c *contents) decode() (*inventory.Inventory, error) {
	return inventory.Unpack(c.packed, c.id, c.storageNamespace)
}

// unpacked returns an inventory that all who hold it at the same time share, and that nobody may change.
func (c *contents) unpacked() *inventory.Inventory {
	c.mu.Lock()
	defer c.mu.Unlock()
	if release := c.inUse.Value(); release != nil {
		return release
	}
	release, err := c.decode()
	if err != nil {
		release = &inventory.Inventory{ReleaseID: c.id, StorageNamespace: c.storageNamespace, Corrupt: true}
	}
	c.inUse = weak.Make(release)
	return release
}
