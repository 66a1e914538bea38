package watch

import (
	"context"
	"fmt"
	"slices"
	"time"

	helm "helm.sh/helm/v3/pkg/release"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// The watches leave out superseded records, to save memory. But a release that has no other is still installed, because
// Helm upgrades from it. So the watcher asks for those records: once at its start, and when a place seems to have none left.

func (d driver) scope(namespace string) kube.Scope {
	return kube.Scope{Kind: kube.Kind{Kind: driverKinds[d]}, Namespace: namespace}
}

// latestRecords returns the latest record of each place. It holds one page of the listing at a time.
func (w *watcher) latestRecords(ctx context.Context, stored driver, namespace, selector string) (map[place]record, error) {
	latest := map[place]record{}
	err := w.client.Visit(ctx, stored.scope(namespace), selector, func(o *kube.Object) {
		at, seen := place{Driver: stored, Namespace: o.Namespace, Name: o.Labels["name"]}, newRecord(o.UID, o.ResourceVersion, o.Labels)
		if known, found := latest[at]; !found || seen.revision > known.revision {
			latest[at] = seen
		}
	})
	return latest, err
}

// queueSuperseded queues the places whose latest record is superseded, of which the watches say nothing.
func (w *watcher) queueSuperseded(ctx context.Context) error {
	for stored := range driverKinds {
		latest, err := w.latestRecords(ctx, stored, w.Namespace, "owner=helm")
		if err != nil {
			return fmt.Errorf("listing the release records: %w", err)
		}
		for at, found := range latest {
			if found.status == helm.StatusSuperseded {
				w.records.noteUnwatched(at, time.Now())
				w.queue.Add(at)
			}
		}
	}
	return nil
}

// unwatchedLatest returns the latest record of a place for which the watches show none, or nil if there is none.
// No event will say when a superseded record goes, so it looks again, less often the longer that state lasts.
func (w *watcher) unwatchedLatest(ctx context.Context, at place) (*record, error) {
	since, unsure := w.records.takeUnwatched(at)
	if !unsure {
		return nil, nil
	}
	latest, err := w.latestRecords(ctx, at.Driver, at.Namespace, "owner=helm,name="+at.Name)
	found, exists := latest[at]
	if err == nil && !exists {
		return nil, nil
	}
	w.records.noteUnwatched(at, since)
	if err != nil {
		return nil, fmt.Errorf("release %q in %s: listing its records: %w", at.Name, at.Namespace, err)
	}
	w.queue.AddAfter(at, min(max(time.Since(since), settleTime), lookAgainAfter))
	return &found, nil
}

// outlivesItsRecord returns the inventory that goes on standing for a release whose latest record is superseded. It is
// of a newer revision, and so knows the live objects better. An upgrade or a purge may also be passing through that state.
func (w *watcher) outlivesItsRecord(at place, latest *record) *followed {
	known := w.memory.at(at)
	i := slices.IndexFunc(known, func(f *followed) bool { return f.UninstallEnded.IsZero() })
	if i < 0 || latest == nil || latest.status != helm.StatusSuperseded {
		return nil
	}
	return known[i]
}

func (r *records) noteUnwatched(at place, since time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unwatched[at].IsZero() {
		r.unwatched[at] = since
	}
	if r.unread[at].IsZero() {
		r.unread[at] = time.Now()
	}
}

func (r *records) takeUnwatched(at place) (since time.Time, unsure bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	since, unsure = r.unwatched[at]
	delete(r.unwatched, at)
	return since, unsure
}
