package release

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	helm "helm.sh/helm/v3/pkg/release"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// ErrNotFound means that the release has no record.
var ErrNotFound = errors.New("not found")

// ErrTakenOver means that another process writes the record.
var ErrTakenOver = errors.New("another process is uninstalling it; run again when that one has ended")

// History is the stored revisions of one release, as they were surveyed.
type History struct {
	*plan.Release
	Gaps    []cluster.Gap // the older revisions that could not be decoded
	Journal Journal

	store   *Store
	records []*record // oldest first
	purged  bool      // by this process or another
}

// History reads every revision of a release. It fails if the latest cannot be decoded.
func (s *Store) History(ctx context.Context, name string) (*History, error) {
	records, err := s.driver.records(ctx, s.namespace, named(name), func(*record) {})
	if err != nil {
		return nil, fmt.Errorf("reading its records: %w", err)
	}
	if len(records) == 0 {
		return nil, ErrNotFound
	}
	slices.SortFunc(records, func(a, b *record) int { return cmp.Compare(a.revision, b.revision) })
	h := &History{store: s, records: records}
	c := newContents(h.latest(), s.client.Types())
	for _, r := range records {
		err := c.add(r, r == h.latest(), h.latest().revision)
		if err != nil && r == h.latest() {
			return nil, fmt.Errorf("%w; nothing was changed. Repair or delete that record, and run again", err)
		} else if err != nil {
			h.Gaps = append(h.Gaps, cluster.Gap{Resource: "release " + name, Namespace: s.namespace, Err: err})
		}
	}
	h.Release, h.Journal = c.Release, readJournal(h.latest())
	return h, nil
}

func (h *History) latest() *record { return h.records[len(h.records)-1] }

// Old reports whether something else uninstalled the release and kept its history.
func (h *History) Old() bool {
	return h.latest().body.Info.Status == helm.StatusUninstalled && h.Journal.Phase == NotBegun
}

// FleetBundle returns the Fleet bundle that deployed the release, if one did.
func (h *History) FleetBundle() string {
	return h.latest().body.Chart.Metadata.Annotations["fleet.cattle.io/bundle-id"]
}

// Check returns ErrReinstalled if the release has a record that was not surveyed. Helm writes the
// record before any object, so whatever was read before a check that passes is the old release's.
func (h *History) Check(ctx context.Context) error {
	stamps, err := h.store.driver.stamps(ctx, h.Home, named(h.Name))
	if err != nil {
		return fmt.Errorf("checking that it has not been installed again: %w", err)
	}
	for _, s := range stamps {
		if !slices.ContainsFunc(h.records, func(r *record) bool { return r.uid == s.uid }) {
			return ErrReinstalled
		}
	}
	return nil
}

// reread returns the record as it is stored now, or nil if it has been purged.
func (h *History) reread(ctx context.Context, old *record) (*record, error) {
	if err := h.Check(ctx); err != nil {
		return nil, err
	}
	records, err := h.store.driver.records(ctx, h.Home, named(h.Name), func(*record) {})
	if i := slices.IndexFunc(records, func(r *record) bool { return r.uid == old.uid }); i >= 0 {
		return records[i], nil
	}
	return nil, err
}

// write stores a record. If someone else has written it meanwhile, it gives way where hooks could
// run twice, and otherwise writes over them: two runs that only delete do each other no harm.
func (h *History) write(ctx context.Context, r *record) error {
	raw, err := r.marshal()
	for err == nil && !h.purged {
		if err = h.store.driver.update(ctx, r, raw); !errors.Is(err, cluster.ErrChanged) && !errors.Is(err, cluster.ErrGone) {
			break
		}
		var stored *record
		switch stored, err = h.reread(ctx, r); {
		case err != nil:
		case stored != nil && bytes.Equal(stored.raw, raw): // our own write, whose reply was lost
			r.stamp = stored.stamp
			return nil
		case stored == nil: // another uninstall has finished, and what it left is still worth converging
			h.purged = r == h.latest()
			return nil
		case h.hooksAhead():
			return ErrTakenOver
		default:
			r.stamp = stored.stamp
		}
	}
	if err != nil && !errors.Is(err, ErrReinstalled) {
		return fmt.Errorf("writing its record: %w", err)
	}
	return err
}

// Purge deletes the surveyed revisions, the latest last, so that an interrupted purge can be resumed.
func (h *History) Purge(ctx context.Context) error {
	if err := h.Check(ctx); err != nil {
		return err
	}
	for _, r := range h.records {
		err := h.store.driver.delete(ctx, r)
		for errors.Is(err, cluster.ErrChanged) {
			if r, err = h.reread(ctx, r); r != nil {
				err = h.store.driver.delete(ctx, r)
			}
		}
		if err != nil {
			return fmt.Errorf("purging its records: %w", err)
		}
	}
	h.purged = true
	return nil
}
