package watch

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// formatVersion is that of the ConfigMaps. Users' clusters hold every released version, so a field may be added
// if older watchers can do without it. Any other change needs a new version, and a reader for the old one.
// docs/watcher.md describes the format, and testdata/ pins each version.
//
// Version 1 has the same fields or fewer, so one reader serves both. It has digests of arguments, and does not say whether
// a release is protected, so it is written again from the records while those are there.
const formatVersion = 2

// storedContents is a plan.Inventory as JSON.
type storedContents struct {
	Objects      []storedObject  `json:"objects"`
	Tracking     []plan.Tracking `json:"tracking,omitempty"`
	Instances    []string        `json:"instances,omitempty"`
	Marks        []plan.Mark     `json:"marks,omitempty"`
	Written      []plan.Ref      `json:"written,omitempty"`
	Records      []plan.Ref      `json:"records,omitempty"`
	Charts       []string        `json:"charts,omitempty"`
	HasSubcharts bool            `json:"hasSubcharts,omitempty"`
	FleetBundle  string          `json:"fleetBundle,omitempty"`
	Deployer     plan.Deployer   `json:"deployer,omitempty"`
	Managers     []string        `json:"managers,omitempty"`
	Installed    time.Time       `json:"installed"`
	Stamped      []time.Time     `json:"stamped,omitempty"`
}

// storedObject has one field for each way in which the release lists the name.
type storedObject struct {
	plan.Ref
	Manifest      *storedListing `json:"manifest,omitempty"`
	Hook          *storedHook    `json:"hook,omitempty"`
	GeneratedHook *storedHook    `json:"generateNameHook,omitempty"`
	CRDFolder     *storedListing `json:"crds,omitempty"`
	Specs         []*plan.Spec   `json:"specs,omitempty"`
}

type storedListing struct {
	Latest   bool           `json:"latest,omitempty"`
	Keep     bool           `json:"keep,omitempty"`
	Selector string         `json:"selector,omitempty"`
	Claims   *plan.ClaimSet `json:"claims,omitempty"`
}

type storedHook struct {
	Ran        bool          `json:"ran,omitempty"`
	Keep       bool          `json:"keep,omitempty"`
	PreDelete  bool          `json:"preDelete,omitempty"`
	PostDelete bool          `json:"postDelete,omitempty"`
	ListItem   bool          `json:"listItem,omitempty"`
	Runs       []plan.Period `json:"runs,omitempty"`
}

func toStored(release *plan.Inventory) storedContents {
	stored := storedContents{
		Objects: []storedObject{}, Tracking: release.Tracking.UnsortedList(), Instances: sets.List(release.Instances), Marks: release.Marks.UnsortedList(),
		Written: release.Written.UnsortedList(), Records: release.Records.UnsortedList(), Charts: sets.List(release.Charts),
		HasSubcharts: release.HasSubcharts, FleetBundle: release.FleetBundle, Installed: release.Installed, Stamped: release.Stamped,
		Deployer: release.Deployer, Managers: sets.List(release.Managers),
	}
	hookIn := func(hooks map[plan.Ref]plan.Hook, ref plan.Ref) *storedHook {
		if hook, listed := hooks[ref]; listed {
			return new(storedHook(hook))
		}
		return nil
	}
	refs := release.Refs().Union(sets.KeySet(release.GeneratedHooks)).Union(sets.KeySet(release.Specs))
	for _, ref := range slices.SortedFunc(maps.Keys(refs), plan.Ref.Compare) {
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

func (s storedContents) toInventory(id plan.ReleaseID, storageNamespace string) (*plan.Inventory, error) {
	if s.Objects == nil {
		return nil, errors.New("it has no list of objects")
	}
	release := &plan.Inventory{
		ReleaseID: id, StorageNamespace: storageNamespace, FleetBundle: s.FleetBundle, Deployer: s.Deployer, Managers: sets.New(s.Managers...),
		Manifest: map[plan.Ref]plan.Listing{}, Hooks: map[plan.Ref]plan.Hook{}, GeneratedHooks: map[plan.Ref]plan.Hook{},
		CRDFolder: sets.New[plan.Ref](), KeptInCRDFolder: sets.New[plan.Ref](), Specs: map[plan.Ref][]*plan.Spec{},
		Tracking: sets.New(s.Tracking...), Instances: sets.New(s.Instances...), Marks: sets.New(s.Marks...), Written: sets.New(s.Written...),
		Records: sets.New(s.Records...), Charts: sets.New(s.Charts...), HasSubcharts: s.HasSubcharts, Installed: s.Installed, Stamped: s.Stamped,
	}
	for _, o := range s.Objects {
		if o.Name == "" || o.Kind.Kind == "" || slices.Contains(o.Specs, nil) {
			return nil, errors.New("one of its objects is incomplete")
		}
		if o.Manifest != nil {
			listing := plan.Listing{Latest: o.Manifest.Latest, Keep: o.Manifest.Keep, Set: o.Manifest.Claims}
			if o.Manifest.Selector != "" {
				var err error
				if listing.Selector, err = labels.Parse(o.Manifest.Selector); err != nil {
					return nil, err
				}
			}
			release.Manifest[o.Ref] = listing
		}
		if o.Hook != nil {
			release.Hooks[o.Ref] = plan.Hook(*o.Hook)
		}
		if o.GeneratedHook != nil {
			release.GeneratedHooks[o.Ref] = plan.Hook(*o.GeneratedHook)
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
