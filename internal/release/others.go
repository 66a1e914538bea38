package release

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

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
	listed     sets.Set[string] // the namespaces whose records could be listed; "" is all
	everywhere bool             // every driver's records could be listed in all namespaces
	decoded    bool             // releases has what those records list
	stamps     sets.Set[stamp]
	denials    []cluster.Gap
	corrupt    []cluster.Gap
}

// Others returns a follower that has read nothing yet. It leaves out these releases, each by the namespace of its records.
func (s *Store) Others(except sets.Set[kube.ReleaseID]) *Others {
	return &Others{store: s, except: except, wanted: sets.New[string]()}
}

// Want asks for the records of these namespaces to be decoded, and reports whether that is new.
func (o *Others) Want(namespaces sets.Set[string]) bool {
	if namespaces.Len() == 0 || (o.decoded && o.wanted.IsSuperset(namespaces)) {
		return false
	}
	o.wanted = o.wanted.Union(namespaces)
	return true
}

// Inventories returns the releases, and the namespaces whose records have been decoded.
func (o *Others) Inventories() ([]*inventory.Inventory, sets.Set[string]) {
	if !o.decoded {
		return o.releases, nil
	}
	return o.releases, o.listed
}

// Complete reports whether Inventories has the releases of every namespace, whichever driver stores them.
func (o *Others) Complete() bool { return o.decoded && o.everywhere }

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
}

// Refresh lists the records of all namespaces or, where that is forbidden, of the store's own and the
// wanted ones. When none has changed, it reads metadata only.
func (o *Others) Refresh(ctx context.Context) error {
	sources, err := o.list(ctx)
	if err != nil {
		return fmt.Errorf("reading the release records: %w", err)
	}
	stamps, decode := sets.New[stamp](), o.wanted.Len() > 0
	for _, source := range sources {
		stamps.Insert(source.stamps...)
	}
	if stamps.Equal(o.stamps) && o.decoded == decode {
		return nil
	}
	var revisions map[stamp]decodedRecord
	if decode {
		if revisions, err = o.store.decode(ctx, sources); err != nil {
			return fmt.Errorf("reading the release records: %w", err)
		}
	}
	o.stamps, o.decoded = stamps, decode
	o.gather(revisions)
	return nil
}

// list judges what can be known by Helm's configured driver alone. The other drivers are a courtesy.
func (o *Others) list(ctx context.Context) ([]source, error) {
	var sources []source
	var denials []cluster.Gap
	listed, everywhere := sets.New[string](), true
	for i, driver := range o.store.others {
		configured := i == 0
		for _, namespace := range sets.List(o.wanted.Union(sets.New("", o.store.namespace))) {
			stamps, err := currentStamps(ctx, driver, namespace, "")
			switch {
			case err == nil:
				sources = append(sources, source{driver, namespace, slices.DeleteFunc(stamps, o.excepted)})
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
	types, releases := o.store.client.KnownTypes(), map[kube.ReleaseID]inventoryBuilder{}
	o.releases, o.corrupt = nil, nil
	for _, s := range slices.SortedFunc(maps.Keys(o.stamps), func(a, b stamp) int {
		return cmp.Or(cmp.Compare(a.ref.Namespace, b.ref.Namespace), cmp.Compare(a.release, b.release), cmp.Compare(a.revision, b.revision))
	}) {
		stored := s.storedAs()
		if _, known := releases[stored]; !known {
			releases[stored] = newInventory(s, types)
			o.releases = append(o.releases, releases[stored].Inventory)
		}
		inventory := releases[stored]
		inventory.Records.Insert(s.ref)
		switch decoded := revisions[s]; {
		case decoded.err != nil:
			inventory.Corrupt = true
			o.corrupt = append(o.corrupt, cluster.Gap{Resource: "release " + s.release, Namespace: s.ref.Namespace, Err: decoded.err})
		case decoded.revision != nil:
			inventory.add(decoded.revision, true, s.revision)
		}
	}
}
