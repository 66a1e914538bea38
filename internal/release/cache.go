package release

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
)

// cacheFormat is in the file's name. Change it whenever the type revision, or how it is filled, changes.
const cacheFormat = 5

// cache remembers what other releases' records list, by UID and resourceVersion, in one file for each
// cluster. It only saves time, so a file that cannot be read or written is no error.
type cache struct {
	mu        sync.Mutex // held for the whole of a decode, so that releases which go at the same time decode each record once
	path      string     // empty for none
	revisions map[string]*cachedRevision
	added     bool

	// inventories are shared by those releases. They were placed by knownKinds kinds.
	inventories map[inventoryKey]*inventory.Inventory
	knownKinds  int
}

// cachedRevision says enough of a revision to tell whether the rest is worth decoding. In most runs, it is not.
type cachedRevision struct {
	Namespace string
	Charts    []string
	// Touches are the namespaces that it lists, or in which it has or names an object, other than Namespace.
	Touches []string
	JSON    []byte
}

func newCachedRevision(r *revision) *cachedRevision {
	raw, _ := json.Marshal(r) // plain data
	return &cachedRevision{Namespace: r.Namespace, Charts: r.Charts, Touches: r.touches(), JSON: raw}
}

func (c *cachedRevision) revision() (r *revision, err error) {
	if err := json.Unmarshal(c.JSON, &r); err != nil || r == nil {
		return nil, errors.New("its entry in tidy's cache is damaged")
	}
	return r, nil
}

func newCache(folder, server string) *cache {
	if folder == "" {
		return &cache{}
	}
	return &cache{path: filepath.Join(folder, fmt.Sprintf("releases-v%d-%.8x.gob", cacheFormat, sha256.Sum256([]byte(server))))}
}

func cacheKey(s stamp) string { return s.uid + " " + s.resourceVersion }

func (c *cache) load() {
	if c.revisions != nil {
		return
	}
	if raw, err := os.ReadFile(c.path); err != nil || gob.NewDecoder(bytes.NewReader(raw)).Decode(&c.revisions) != nil || c.revisions == nil {
		c.revisions = map[string]*cachedRevision{}
	}
}

func (c *cache) get(s stamp) *cachedRevision {
	c.load()
	return c.revisions[cacheKey(s)]
}

func (c *cache) put(s stamp, r *cachedRevision) {
	c.load()
	c.revisions[cacheKey(s)], c.added = r, true
}

// keepOnly drops the records that have changed or gone, and writes the file if any was added.
func (c *cache) keepOnly(sources []source) {
	if !c.added {
		return
	}
	keys := sets.New[string]()
	for _, source := range sources {
		for _, s := range source.stamps {
			keys.Insert(cacheKey(s))
		}
	}
	maps.DeleteFunc(c.revisions, func(key string, _ *cachedRevision) bool { return !keys.Has(key) })
	if c.added = false; c.path != "" {
		_ = c.write()
	}
}

// write replaces the file in one step, because another run may be reading it.
func (c *cache) write() error {
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(c.path), "draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	if err := errors.Join(gob.NewEncoder(draft).Encode(c.revisions), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), c.path)
}
