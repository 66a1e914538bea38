package inventory

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// FormatVersion is that of the watcher's ConfigMaps. Users' clusters hold every released version, so a field may be added
// if older watchers can do without it. Any other change needs a new version, and a reader for the old one.
// docs/watcher.md describes the format, and the watcher's testdata/ pins each version.
//
// Version 1 has the same fields or fewer, so one reader serves both. It has digests of arguments, and does not say whether
// a release is protected, so it is written again from the records while those are there.
const FormatVersion = 2

// storedContents is an Inventory as JSON.
type storedContents struct {
	Objects      []storedObject  `json:"objects"`
	Tracking     []kube.Tracking `json:"tracking,omitempty"`
	Instances    []string        `json:"instances,omitempty"`
	Marks        []kube.Mark     `json:"marks,omitempty"`
	Written      []kube.Ref      `json:"written,omitempty"`
	Records      []kube.Ref      `json:"records,omitempty"`
	Charts       []string        `json:"charts,omitempty"`
	HasSubcharts bool            `json:"hasSubcharts,omitempty"`
	FleetBundle  string          `json:"fleetBundle,omitempty"`
	Deployer     Deployer        `json:"deployer,omitempty"`
	Managers     []string        `json:"managers,omitempty"`
	Installed    time.Time       `json:"installed"`
	Stamped      []time.Time     `json:"stamped,omitempty"`
}

// storedObject has one field for each way in which the release lists the name.
type storedObject struct {
	kube.Ref
	Manifest      *storedListing `json:"manifest,omitempty"`
	Hook          *storedHook    `json:"hook,omitempty"`
	GeneratedHook *storedHook    `json:"generateNameHook,omitempty"`
	CRDFolder     *storedListing `json:"crds,omitempty"`
	Specs         []*kube.Spec   `json:"specs,omitempty"`
}

type storedListing struct {
	Latest   bool           `json:"latest,omitempty"`
	Keep     bool           `json:"keep,omitempty"`
	Selector string         `json:"selector,omitempty"`
	Claims   *kube.ClaimSet `json:"claims,omitempty"`
}

type storedHook struct {
	Ran        bool     `json:"ran,omitempty"`
	Keep       bool     `json:"keep,omitempty"`
	PreDelete  bool     `json:"preDelete,omitempty"`
	PostDelete bool     `json:"postDelete,omitempty"`
	ListItem   bool     `json:"listItem,omitempty"`
	Runs       []Period `json:"runs,omitempty"`
}

func toStored(release *Inventory) storedContents {
	stored := storedContents{
		Objects: []storedObject{}, Tracking: release.Tracking.UnsortedList(), Instances: sets.List(release.Instances), Marks: release.Marks.UnsortedList(),
		Written: release.Written.UnsortedList(), Records: release.Records.UnsortedList(), Charts: sets.List(release.Charts),
		HasSubcharts: release.HasSubcharts, FleetBundle: release.FleetBundle, Installed: release.Installed, Stamped: release.Stamped,
		Deployer: release.Deployer, Managers: sets.List(release.Managers),
	}
	hookIn := func(hooks map[kube.Ref]Hook, ref kube.Ref) *storedHook {
		if hook, listed := hooks[ref]; listed {
			return new(storedHook(hook))
		}
		return nil
	}
	refs := release.Refs().Union(sets.KeySet(release.GeneratedHooks)).Union(sets.KeySet(release.Specs))
	for _, ref := range slices.SortedFunc(maps.Keys(refs), kube.Ref.Compare) {
		o := storedObject{Ref: ref, Hook: hookIn(release.Hooks, ref), GeneratedHook: hookIn(release.GeneratedHooks, ref), Specs: release.Specs[ref]}
		if listing, listed := release.Manifest[ref]; listed {
			o.Manifest = &storedListing{Latest: listing.Latest, Keep: listing.Keep, Selector: cmp.Or(listing.Selector, labels.Everything()).String(), Claims: listing.Set}
		}
		if release.CRDFolder.Has(ref) {
			o.CRDFolder = &storedListing{Keep: release.KeptInCRDFolder.Has(ref)}
		}
		stored.Objects = append(stored.Objects, o)
	}
	return stored
}

func (s storedContents) toInventory(id kube.ReleaseID, storageNamespace string) (*Inventory, error) {
	if s.Objects == nil {
		return nil, errors.New("it has no list of objects")
	}
	release := &Inventory{
		ReleaseID: id, StorageNamespace: storageNamespace, FleetBundle: s.FleetBundle, Deployer: s.Deployer, Managers: sets.New(s.Managers...),
		Manifest: map[kube.Ref]Listing{}, Hooks: map[kube.Ref]Hook{}, GeneratedHooks: map[kube.Ref]Hook{},
		CRDFolder: sets.New[kube.Ref](), KeptInCRDFolder: sets.New[kube.Ref](), Specs: map[kube.Ref][]*kube.Spec{},
		Tracking: sets.New(s.Tracking...), Instances: sets.New(s.Instances...), Marks: sets.New(s.Marks...), Written: sets.New(s.Written...),
		Records: sets.New(s.Records...), Charts: sets.New(s.Charts...), HasSubcharts: s.HasSubcharts, Installed: s.Installed, Stamped: s.Stamped,
	}
	for _, o := range s.Objects {
		if o.Name == "" || o.Kind.Kind == "" || slices.Contains(o.Specs, nil) {
			return nil, errors.New("one of its objects is incomplete")
		}
		if o.Manifest != nil {
			listing := Listing{Latest: o.Manifest.Latest, Keep: o.Manifest.Keep, Set: o.Manifest.Claims}
			if o.Manifest.Selector != "" {
				var err error
				if listing.Selector, err = labels.Parse(o.Manifest.Selector); err != nil {
					return nil, err
				}
			}
			release.Manifest[o.Ref] = listing
		}
		if o.Hook != nil {
			release.Hooks[o.Ref] = Hook(*o.Hook)
		}
		if o.GeneratedHook != nil {
			release.GeneratedHooks[o.Ref] = Hook(*o.GeneratedHook)
		}
		if o.CRDFolder != nil {
			if release.CRDFolder.Insert(o.Ref); o.CRDFolder.Keep {
				release.KeptInCRDFolder.Insert(o.Ref)
			}
		}
		if len(o.Specs) > 0 {
			release.Specs[o.Ref] = o.Specs
		}
	}
	return release, nil
}

// A gzip.Writer allocates a megabyte.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Pack returns what the release lists as compressed JSON. Its ID and its StorageNamespace are not in that.
func (r *Inventory) Pack() []byte {
	var packed bytes.Buffer
	compressor := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&packed)
	_ = json.NewEncoder(compressor).Encode(toStored(r)) // plain data, into a buffer
	_ = compressor.Close()
	return bytes.Clone(packed.Bytes())
}

// PackForCluster is Pack without the digests of the containers' arguments, against which a guess at a password could be checked.
func (r *Inventory) PackForCluster() []byte {
	resolved := *r
	resolved.Specs = r.ResolveWords()
	return resolved.Pack()
}

// maxUnpacked bounds the JSON of an inventory, which is smaller than that of its records.
const maxUnpacked = 64 << 20

// Unpack reads what either has returned, in any format version up to FormatVersion.
func Unpack(packed []byte, id kube.ReleaseID, storageNamespace string) (*Inventory, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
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
	return stored.toInventory(id, storageNamespace)
}
