package release

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// Others follows the installed releases, less the one in hand.
type Others struct {
	Releases []*plan.Release
	Gaps     []cluster.Gap

	store    *Store
	interest Interest
	stamps   sets.Set[stamp]
}

// Interest says which of the other releases' documents can matter. The rest are not parsed, which on
// a large cluster is nearly all of them.
type Interest struct {
	Namespaces sets.Set[string] // "" is all
	Names      sets.Set[string] // of cluster-scoped objects
	Except     sets.Set[string] // releases in the store's namespace to leave out
}

// Others returns a follower that has read nothing yet.
func (s *Store) Others(interest Interest) *Others { return &Others{store: s, interest: interest} }

// Refresh reads the releases of all namespaces or, where that is forbidden, of the store's own. It
// fails if it cannot read those. When nothing has changed, it reads metadata only.
func (o *Others) Refresh(ctx context.Context) error {
	type source struct {
		driver    driver
		namespace string
	}
	var sources []source
	var gaps []cluster.Gap
	stamps := sets.New[stamp]()
	for i, driver := range o.store.others {
		namespace := ""
		found, err := driver.stamps(ctx, namespace, current())
		if cluster.Forbidden(err) {
			if i == 0 {
				gaps = append(gaps, cluster.Gap{Resource: "releases in other namespaces", Err: err})
			}
			namespace = o.store.namespace
			found, err = driver.stamps(ctx, namespace, current())
		}
		if err != nil && (i == 0 || !cluster.Forbidden(err)) {
			return fmt.Errorf("reading the release records: %w", err)
		}
		if found = slices.DeleteFunc(found, o.excepted); len(found) > 0 {
			sources = append(sources, source{driver, namespace})
			stamps.Insert(found...)
		}
	}
	if o.stamps != nil && stamps.Equal(o.stamps) {
		return nil
	}

	releases := map[plan.ReleaseID]contents{}
	types := o.store.client.Types()
	for _, source := range sources {
		_, err := source.driver.records(ctx, source.namespace, current(), func(r *record) {
			defer func() { *r = record{} }()
			if o.excepted(r.stamp) {
				return
			}
			stored := plan.ReleaseID{Name: r.release, Namespace: r.ref.Namespace}
			if _, known := releases[stored]; !known {
				releases[stored] = newContents(r, types)
			}
			c := releases[stored]
			c.parser, c.wanted = parser{}, o.interest.filter(r.body.Namespace)
			if err := c.add(r, true, r.revision); err != nil {
				c.Corrupt = true
				gaps = append(gaps, cluster.Gap{Resource: "release " + r.release, Namespace: r.ref.Namespace, Err: err})
			}
		})
		if err != nil {
			return fmt.Errorf("reading the release records: %w", err)
		}
	}
	o.stamps, o.Gaps, o.Releases = stamps, gaps, nil
	for _, id := range slices.SortedFunc(maps.Keys(releases), func(a, b plan.ReleaseID) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}) {
		o.Releases = append(o.Releases, releases[id].Release)
	}
	return nil
}

func (o *Others) excepted(s stamp) bool {
	return s.ref.Namespace == o.store.namespace && o.interest.Except.Has(s.release)
}

// filter takes a document that is in one of the namespaces, or that mentions one, or one of the names.
func (i Interest) filter(namespace string) func(string) bool {
	words := append(i.Namespaces.UnsortedList(), i.Names.UnsortedList()...)
	near := i.Namespaces.Has("") || i.Namespaces.Has(namespace)
	return func(document string) bool {
		return near || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(document, word) })
	}
}

// Read reports whether Refresh has succeeded.
func (o *Others) Read() bool { return o.stamps != nil }
