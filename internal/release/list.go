package release

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// Listed is what can be told of a release without decoding its records.
type Listed struct {
	// ReleaseID has the namespace of the records.
	kube.ReleaseID
	// Labels are those of the latest revision, Helm's own among them.
	Labels labels.Set
	// MayExpire is true if any revision has a TTL. Only the decoded records tell which TTL is in force.
	MayExpire bool
}

// listed takes the records oldest first.
func listed(records []*record) Listed {
	latest := records[len(records)-1]
	return Listed{
		ReleaseID: kube.ReleaseID{Name: latest.release, Namespace: latest.ref.Namespace}, Labels: latest.labels,
		MayExpire: slices.ContainsFunc(records, func(r *record) bool { return TTL(r.labels[track.ReleaseTTL]).IsOn() }),
	}
}

// List returns the releases that have a record in the namespace ("" is all), ordered by namespace and name. It decodes none.
func (s *Store) List(ctx context.Context, namespace string) ([]Listed, error) {
	heads, err := s.driver.heads(ctx, namespace, "")
	slices.SortFunc(heads, func(a, b *record) int { return cmp.Compare(a.revision, b.revision) })
	revisions := map[kube.ReleaseID][]*record{}
	for _, r := range heads {
		if id := (kube.ReleaseID{Name: r.release, Namespace: r.ref.Namespace}); ValidateName(id.Name) == nil {
			revisions[id] = append(revisions[id], r)
		}
	}
	var releases []Listed
	for records := range maps.Values(revisions) {
		releases = append(releases, listed(records))
	}
	slices.SortFunc(releases, func(a, b Listed) int { return a.Compare(b.ReleaseID) })
	return releases, err
}
