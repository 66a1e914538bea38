package release

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// Labelled is what the labels of a release's records say of it.
type Labelled struct {
	// ReleaseID has the namespace of the records.
	plan.ReleaseID
	// Labels are those of the latest revision, Helm's own among them.
	Labels    labels.Set
	Protected bool
}

// labelled takes the records oldest first. A rollback restores an old revision's labels, and so could drop a
// protection in silence. So protection on any revision counts, until a later one says false.
func labelled(records []*record) Labelled {
	latest := records[len(records)-1]
	release := Labelled{ReleaseID: plan.ReleaseID{Name: latest.release, Namespace: latest.ref.Namespace}, Labels: latest.labels}
	for _, r := range records {
		if value, set := r.labels[track.Protect]; set {
			protect, err := strconv.ParseBool(value)
			release.Protected = protect || err != nil // whoever wrote "yes" meant it
		}
	}
	return release
}

// List returns the releases that have a record in the namespace ("" is all), ordered by namespace and name. It decodes none.
func (s *Store) List(ctx context.Context, namespace string) ([]Labelled, error) {
	heads, err := s.driver.heads(ctx, namespace, all())
	slices.SortFunc(heads, func(a, b *record) int { return cmp.Compare(a.revision, b.revision) })
	revisions := map[plan.ReleaseID][]*record{}
	for _, r := range heads {
		if id := (plan.ReleaseID{Name: r.release, Namespace: r.ref.Namespace}); ValidateName(id.Name) == nil {
			revisions[id] = append(revisions[id], r)
		}
	}
	var releases []Labelled
	for records := range maps.Values(revisions) {
		releases = append(releases, labelled(records))
	}
	slices.SortFunc(releases, func(a, b Labelled) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return releases, err
}
