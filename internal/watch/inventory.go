package watch

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"sync"
	"time"
	"weak"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// inventory is all that the watcher needs of a release once its record has gone. It holds no Secret's values.
type inventory struct {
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
	// Traced is the journal of an unfinished attempt.
	Traced []types.UID `json:"traced,omitempty"`
}

func (h header) place() place {
	return place{Driver: h.Driver, Namespace: h.StorageNamespace, Name: h.Name}
}

// contents is what a release lists. It is kept compressed, which takes a tenth of the memory, and never changes.
type contents struct {
	id               plan.ReleaseID
	storageNamespace string
	packed           []byte // nil if the record could not be read
	footprint        []string
	// version is the format in which packed was stored. It is zero if packed was made from the records.
	version int

	mu    sync.Mutex
	inUse weak.Pointer[plan.Inventory]
}

// A gzip.Writer allocates a megabyte.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func pack(release *plan.Inventory) *contents {
	return &contents{id: release.ReleaseID, storageNamespace: release.StorageNamespace, packed: compress(release), footprint: footprintOf(release)}
}

func compress(release *plan.Inventory) []byte {
	var packed bytes.Buffer
	compressor := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&packed)
	_ = json.NewEncoder(compressor).Encode(toStored(release)) // plain data, into a buffer
	_ = compressor.Close()
	return bytes.Clone(packed.Bytes())
}

// forCluster leaves out the digests of the containers' arguments, against which a guess at a password could be checked.
func (c *contents) forCluster() []byte {
	release := *c.unpacked()
	release.Specs = release.ResolveWords()
	return compress(&release)
}

// unreadable stands for a release that may list anything.
func unreadable(at place) *contents {
	return &contents{id: plan.ReleaseID{Name: at.Name, Namespace: at.Namespace}, storageNamespace: at.Namespace, footprint: []string{at.Namespace}}
}

// checkPacked returns the contents of a stored inventory, if they can be decoded.
func checkPacked(h header, version int, packed []byte) (*contents, error) {
	c := &contents{id: plan.ReleaseID{Name: h.Name, Namespace: h.Namespace}, storageNamespace: h.StorageNamespace, packed: packed, version: version}
	release, err := c.decode()
	if err == nil {
		c.footprint = footprintOf(release)
	}
	return c, err
}

// maxUnpacked bounds the JSON of an inventory, which is smaller than that of its records.
const maxUnpacked = 64 << 20

func (c *contents) decode() (*plan.Inventory, error) {
	reader, err := gzip.NewReader(bytes.NewReader(c.packed))
	if err != nil {
		return nil, err
	}
	raw, err := io.ReadAll(io.LimitReader(reader, maxUnpacked))
	if err != nil {
		return nil, err
	}
	var stored storedContents
	if err := json.Unmarshal(raw, &stored); err != nil {
		return nil, err
	}
	return stored.toInventory(c.id, c.storageNamespace)
}

// unpacked returns an inventory that all who hold it at the same time share, and that nobody may change.
func (c *contents) unpacked() *plan.Inventory {
	c.mu.Lock()
	defer c.mu.Unlock()
	if release := c.inUse.Value(); release != nil {
		return release
	}
	release, err := c.decode()
	if err != nil {
		release = &plan.Inventory{ReleaseID: c.id, StorageNamespace: c.storageNamespace, Corrupt: true}
	}
	c.inUse = weak.Make(release)
	return release
}
