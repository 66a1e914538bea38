package release

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
)

// cacheFormat is in the file's name. Change it whenever the type revision, or how it is filled, changes.
const cacheFormat = 3

// cache remembers what other releases' records list, by UID and resourceVersion, in one file for each
// cluster. It only saves time, so a file that cannot be read or written is no error.
type cache struct {
	mu        sync.Mutex // held for the whole of a decode, so that releases which go at the same time decode each record once
	path      string     // empty for none
	revisions map[string]*revision
	added     bool
}

func newCache(folder, server string) *cache {
	if folder == "" {
		return &cache{}
	}
	return &cache{path: filepath.Join(folder, fmt.Sprintf("releases-v%d-%.8x.json", cacheFormat, sha256.Sum256([]byte(server))))}
}

func cacheKey(s stamp) string { return s.uid + " " + s.resourceVersion }

func (c *cache) load() {
	if c.revisions != nil {
		return
	}
	if raw, err := os.ReadFile(c.path); err != nil || json.Unmarshal(raw, &c.revisions) != nil || c.revisions == nil {
		c.revisions = map[string]*revision{}
	}
}

func (c *cache) get(s stamp) *revision {
	c.load()
	return c.revisions[cacheKey(s)]
}

func (c *cache) put(s stamp, r *revision) {
	c.load()
	c.revisions[cacheKey(s)], c.added = r, true
}

// keepOnly drops the records that have changed or gone, and writes the file if any was added.
func (c *cache) keepOnly(stamps sets.Set[stamp]) {
	if !c.added {
		return
	}
	keys := sets.New[string]()
	for s := range stamps {
		keys.Insert(cacheKey(s))
	}
	maps.DeleteFunc(c.revisions, func(key string, _ *revision) bool { return !keys.Has(key) })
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
	if err := errors.Join(json.NewEncoder(draft).Encode(c.revisions), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), c.path)
}
