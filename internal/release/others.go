package release

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Others follows the installed releases, less the one in hand. It is an engine.OtherReleases. It
// knows their names from the records' metadata, and decodes the records only once they are wanted.
type Others struct {
	store  *Store
	except sets.Set[kube.ReleaseID] // releases to leave out, by the namespace of their records
	wanted sets.Set[string]         // namespaces

	releases   []*inventory.Inventory
	sources    []source
	listedAt   time.Time
	listed     sets.Set[string] // the namespaces whose records could be listed; "" is all
	everywhere bool             // every driver's records could be listed in all namespaces
	decoded    sets.Set[string] // the wanted namespaces that releases reflects
	denials    []cluster.Gap
	corrupt    []cluster.Gap
}

// Others returns a follower that has read nothing yet. It leaves out these releases, each by the namespace of its records.
func (s *Store) Others(except sets.Set[kube.ReleaseID]) *Others {
	return &Others{store: s, except: except, wanted: sets.New[string]()}
}

// Want asks for the records of these namespaces to be decoded, and reports whether that is new.
func (o *Others) Want(namespaces sets.Set[string]) bool {
	if o.decoded.IsSuperset(namespaces) {
		return false
	}
	o.wanted = o.wanted.Union(namespaces)
	return true
}

// Inventories returns the releases, and the namespaces for which they are whole. Of a release that touches none of those,
// it has only the name, the namespace and the charts.
func (o *Others) Inventories() ([]*inventory.Inventory, sets.Set[string]) {
	switch {
	case o.decoded.Has(""):
		return o.releases, o.listed
	case o.listed.Has(""):
		return o.releases, o.decoded
	}
	return o.releases, o.listed.Intersection(o.decoded)
}

// Complete reports whether Inventories names the releases of every namespace, whichever driver stores them.
func (o *Others) Complete() bool { return o.everywhere }

// Histories returns the releases that were uninstalled with --keep-history, by the namespace of their records.
func (o *Others) Histories() (all []kube.ReleaseID) {
	for _, source := range o.sources {
		all = append(all, source.histories...)
	}
	return all
}

// Gaps returns the records that could not be listed or decoded.
func (o *Others) Gaps() []cluster.Gap { return slices.Concat(o.denials, o.corrupt) }

// Denial returns why the records of the namespace ("" is all) could not be listed, or nil if they were.
func (o *Others) Denial(namespace string) error {
	if o.listed.HasAny("", namespace) || len(o.denials) == 0 {
		return nil
	}
	return o.denials[len(o.denials)-1].Err
}

// source is one listing of records.
type source struct {
	driver    driver
	namespace string
	stamps    []stamp
	histories []kube.ReleaseID
}

// justListed is how long a listing serves for decoding more of its records. Before a delete that rests on them, the engine lists again.
const justListed = time.Second

// Refresh lists the records of all namespaces or, where that is forbidden, of the store's own and the
// wanted ones. When none has changed, it reads metadata only.
func (o *Others) Refresh(ctx context.Context) (err error) {
	if wantsMore := !o.decoded.IsSuperset(o.wanted); !wantsMore || !o.everywhere || time.Since(o.listedAt) > justListed {
		if o.sources, err = o.list(ctx); err != nil {
			return fmt.Errorf("reading the release records: %w", err)
		}
		o.listedAt = time.Now()
	}
	var revisions map[stamp]decodedRecord
	if o.wanted.Len() > 0 {
		if revisions, err = o.store.decode(ctx, o.sources, o.excepted); err != nil {
			return fmt.Errorf("reading the release records: %w", err)
		}
	}
	o.decoded = o.wanted
	o.gather(revisions)
	return nil
}

// list judges what can be known by Helm's configured driver alone. The other drivers are a courtesy.
func (o *Others) list(ctx context.Context) ([]source, error) {
	var sources []source
	var denials []cluster.Gap
	listed, everywhere := sets.New[string](), true
	o.everywhere = false // until this listing has succeeded
	for i, driver := range o.store.others {
		configured := i == 0
		for _, namespace := range sets.List(o.wanted.Union(sets.New("", o.store.namespace))) {
			all, err := stampsOf(ctx, driver, namespace, "")
			switch {
			case err == nil:
				stamps, histories := splitCurrent(all)
				sources = append(sources, source{driver, namespace, stamps, histories})
				if configured {
					listed.Insert(namespace)
				}
			case !cluster.Forbidden(err):
				return nil, err
			case configured && namespace == "":
				denials = append(denials, cluster.Gap{Resource: "releases in other namespaces", Err: err})
			case configured:
				denials = append(denials, cluster.Gap{Resource: "release records", Namespace: namespace, Err: err})
			}
			if err == nil && namespace == "" {
				break
			}
			everywhere = false
		}
	}
	o.listed, o.everywhere, o.denials = listed, everywhere, denials
	return sources, nil
}

func (o *Others) excepted(s stamp) bool {
	return o.except.Has(s.storedAs())
}

func (o *Others) gather(revisions map[stamp]decodedRecord) {
	byRelease := map[kube.ReleaseID][]stamp{}
	for _, source := range o.sources {
		for _, s := range source.stamps {
			if !o.excepted(s) {
				byRelease[s.storedAs()] = append(byRelease[s.storedAs()], s)
			}
		}
	}
	o.releases, o.corrupt = nil, nil
	for _, id := range slices.SortedFunc(maps.Keys(byRelease), kube.ReleaseID.Compare) {
		stamps, detail := byRelease[id], nameOnly
		slices.SortFunc(stamps, func(a, b stamp) int { return cmp.Compare(a.revision, b.revision) })
		for _, s := range stamps {
			switch decoded := revisions[s]; {
			case decoded.err != nil:
				detail = max(detail, outline)
				o.corrupt = append(o.corrupt, cluster.Gap{Resource: "release " + s.release, Namespace: s.ref.Namespace, Err: decoded.err})
			case decoded.revision == nil:
			case o.wanted.HasAny("", id.Namespace, decoded.revision.Namespace), o.wanted.HasAny(decoded.revision.Touches...):
				detail = whole
			default:
				detail = max(detail, outline)
			}
		}
		o.releases = append(o.releases, o.store.inventoryOf(stamps, revisions, detail))
	}
}
