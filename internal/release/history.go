package release

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	helm "helm.sh/helm/v3/pkg/release"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
)

// ErrNotFound means that the release has no record.
var ErrNotFound = errors.New("not found")

// CorruptError means that the release's latest record cannot be decoded.
type CorruptError struct{ Cause error }

func (e *CorruptError) Error() string {
	return e.Cause.Error() + "; nothing was changed. Repair or delete that record, and run again"
}

// History is the stored revisions of one release, as they were surveyed.
type History struct {
	*inventory.Inventory
	Gaps []cluster.Gap // the older revisions that could not be decoded

	// Keep makes Finish leave the records as `helm uninstall --keep-history` does, with this Description.
	Keep        bool
	Description string

	store    *Store
	records  []*record // oldest first
	hooks    []deleteHook
	journal  *engine.Journal // nil for kept history
	barred   bool            // see BarReinstall
	readOnly error           // why updates have been given up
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
	if err := h.read(); err != nil {
		return nil, &CorruptError{err}
	}
	return h, s.client.LearnKinds(ctx, h.Refs())
}

func (h *History) read() (err error) {
	latest := h.latest()
	listed, manifests := newInventory(latest.stamp, h.store.client.KnownTypes()), parser{}
	for _, r := range h.records {
		listed.Records.Insert(r.ref)
		switch parsed, err := manifests.revision(r); {
		case err == nil:
			listed.add(parsed, r == latest, latest.revision)
		case r == latest:
			return err
		default:
			h.Gaps = append(h.Gaps, cluster.Gap{Resource: "release " + r.release, Namespace: h.store.namespace, Err: err})
		}
	}
	h.Inventory = listed.Inventory
	h.FleetBundle = latest.body.Chart.Metadata.Annotations["fleet.cattle.io/bundle-id"]
	h.readTimes()
	h.readInstaller()
	journal := readJournal(latest)
	if !isKeptHistory(latest) || unfinished(journal) {
		h.journal = &journal
	}
	// In an unfinished uninstall, a time from before the record existed shows a restore or a wrong clock. By that time,
	// every object would be somebody's new one.
	if h.journal == nil || (journal.Phase.DeletesBegun() && !latest.body.Info.Deleted.Time.Before(latest.created)) {
		h.UninstallBegan = latest.body.Info.Deleted.Time
	}
	h.hooks, err = readDeleteHooks(latest)
	return err
}

// readTimes prefers the API server's clock, which also stamps the objects, to that of whoever ran Helm.
// A Secret that a restore has created again is younger than its release, which errs towards keeping.
func (h *History) readTimes() {
	first := h.latest().body.Info.FirstDeployed.Time
	h.Installed, h.Stamped = first.Truncate(time.Second), []time.Time{first}
	for _, r := range h.records {
		if r.revision == 1 && !r.created.IsZero() {
			h.Installed = r.created
		}
		if r.corrupt == nil {
			h.Stamped = append(h.Stamped, r.body.Info.LastDeployed.Time)
			h.HasSubcharts = h.HasSubcharts || len(r.body.Chart.Metadata.Dependencies) > 0
		}
		if !r.created.IsZero() {
			h.Stamped = append(h.Stamped, r.created)
		}
	}
}

func (h *History) latest() *record { return h.records[len(h.records)-1] }

// Latest returns the UID, resourceVersion and status of the latest record.
func (h *History) Latest() (uid, resourceVersion string, status helm.Status) {
	return h.latest().uid, h.latest().resourceVersion, h.latest().status
}

// Revision returns the number of the latest revision.
func (h *History) Revision() int { return h.latest().revision }

// Unchanged reports whether the release's records are still those that were read.
func (h *History) Unchanged(ctx context.Context) (bool, error) {
	stamps, err := stampsOf(ctx, h.store.driver, h.StorageNamespace, h.Name)
	return len(stamps) == len(h.records) && !slices.ContainsFunc(h.records, func(r *record) bool { return !slices.Contains(stamps, r.stamp) }), err
}

// Labels returns what the records' labels say of the release.
func (h *History) Labels() Labelled { return labelled(h.records) }

// LastDeployed returns when the latest revision was deployed.
func (h *History) LastDeployed() time.Time { return h.latest().body.Info.LastDeployed.Time }

// HasDeleteHooks reports whether an uninstall would run any.
func (h *History) HasDeleteHooks() bool { return len(h.hooks) > 0 && !h.Uninstalled() }

// PrepareToSave starts, in the background, the slow part of the first Save.
func (h *History) PrepareToSave() { h.latest().prepare() }

// Uninstalled reports whether the release was uninstalled, and its history kept.
func (h *History) Uninstalled() bool { return h.journal == nil }

// Record returns the history as an uninstall uses it. Kept history has no journal, and its hooks have run.
func (h *History) Record() engine.Record {
	if h.Uninstalled() {
		return engine.Record{Check: h.Check, Closer: h}
	}
	return engine.Record{Check: h.Check, Journal: h, Hooks: h, Closer: h}
}

// Load returns what an unfinished uninstall has stored, if there is one.
func (h *History) Load() engine.Journal { return *cmp.Or(h.journal, &engine.Journal{}) }

// DeleteHooks returns the latest revision's hooks for a phase.
func (h *History) DeleteHooks(phase engine.Phase) []*engine.Hook {
	var hooks []*engine.Hook
	for _, hook := range h.hooks {
		if slices.Contains(hook.stored.Events, hookEvents[phase]) {
			hooks = append(hooks, hook.Hook)
		}
	}
	return hooks
}

// Check returns engine.ErrReinstalled if the release has a record that was not surveyed. Helm writes the
// record before any object, so whatever was read before a check that passes is the old release's.
func (h *History) Check(ctx context.Context) error {
	stamps, err := stampsOf(ctx, h.store.driver, h.StorageNamespace, h.Name)
	if err != nil {
		return fmt.Errorf("checking that it has not been installed again: %w", err)
	}
	for _, s := range stamps {
		if !slices.ContainsFunc(h.records, func(r *record) bool { return r.uid == s.uid }) {
			return engine.ErrReinstalled
		}
	}
	return nil
}

// Save stores the journal in the latest record. If that has no room, it stores all but the UIDs.
func (h *History) Save(ctx context.Context, journal engine.Journal) error {
	h.journal = &journal
	for _, hook := range h.hooks {
		hook.storeRun()
	}
	if h.readOnly == nil {
		writeJournal(h.latest(), journal, h.closingStatus(), h.store.client.Now())
		err := h.write(ctx, h.latest())
		if !errors.Is(err, engine.ErrReadOnly) {
			return err
		}
		h.readOnly = err
	}
	if errors.Is(h.readOnly, errNoRoom) {
		writeJournal(h.latest(), engine.Journal{Phase: journal.Phase, Cascade: journal.Cascade, HooksDone: journal.HooksDone}, h.closingStatus(), h.store.client.Now())
		if err := h.write(ctx, h.latest()); err != nil && !errors.Is(err, engine.ErrReadOnly) {
			return err
		}
	}
	return h.readOnly
}

// reread returns the record as it is stored now, or nil if it has been purged.
func (h *History) reread(ctx context.Context, old *record) (*record, error) {
	if err := h.Check(ctx); err != nil {
		return nil, err
	}
	records, err := h.store.driver.records(ctx, h.StorageNamespace, named(h.Name), func(*record) {})
	if i := slices.IndexFunc(records, func(r *record) bool { return r.uid == old.uid }); i >= 0 {
		return records[i], nil
	}
	return nil, err
}

var errNoRoom = errors.New("it has no room")

// write stores a record. If someone else has written it meanwhile, it gives way where hooks could
// run twice, and otherwise writes over them: two runs that only delete do each other no harm.
func (h *History) write(ctx context.Context, r *record) error {
	raw, err := r.marshal()
	if err != nil {
		return err
	}
	for {
		switch err := h.store.driver.update(ctx, r, raw); {
		case err == nil:
			return nil
		case errors.Is(err, cluster.ErrChanged), errors.Is(err, cluster.ErrGone):
		case cluster.TooLarge(err):
			return fmt.Errorf("%w: %w", engine.ErrReadOnly, errNoRoom)
		case cluster.Denied(err):
			return fmt.Errorf("%w: %w", engine.ErrReadOnly, err)
		default:
			r.unconfirmed = raw
			return fmt.Errorf("writing its record: %w", err)
		}
		stored, err := h.reread(ctx, r)
		switch {
		case err != nil:
			return err
		case stored == nil:
			return engine.ErrPurged
		case bytes.Equal(stored.raw, raw): // our own write, whose reply was lost
			r.stamp = stored.stamp
			return nil
		case h.hooksAhead() && !bytes.Equal(stored.raw, r.unconfirmed):
			return engine.ErrTakenOver
		}
		r.stamp = stored.stamp
	}
}

// hooksAhead reports whether the uninstall has begun, and has hooks that have yet to finish.
func (h *History) hooksAhead() bool {
	if h.Uninstalled() {
		return false
	}
	for phase := range hookEvents {
		done := 0
		if h.journal.Phase == phase {
			done = h.journal.HooksDone
		}
		if unfinished(*h.journal) && h.journal.Phase <= phase && done < len(h.DeleteHooks(phase)) {
			return true
		}
	}
	return false
}

// Finish purges the records or, with Keep, marks them as history.
func (h *History) Finish(ctx context.Context) (purged bool, err error) {
	switch {
	case !h.Keep:
		return true, h.purge(ctx)
	case h.Uninstalled():
		return false, h.BarReinstall(ctx, false)
	}
	for _, r := range h.records {
		if r != h.latest() && r.corrupt == nil && r.body.Info.Status == helm.StatusDeployed {
			r.body.Info.Status = helm.StatusSuperseded
			if err := h.write(ctx, r); err != nil && !errors.Is(err, engine.ErrPurged) {
				r.body.Info.Status = helm.StatusDeployed
				return false, err
			}
		}
	}
	writeJournal(h.latest(), engine.Journal{Phase: engine.Converging}, helm.StatusUninstalled, h.store.client.Now())
	h.latest().body.Info.Description = cmp.Or(h.Description, "Uninstallation complete")
	if err = h.write(ctx, h.latest()); errors.Is(err, engine.ErrPurged) {
		return true, nil
	}
	return false, err
}

// purge deletes the surveyed revisions, the latest last, so that an interrupted purge can be resumed.
func (h *History) purge(ctx context.Context) error {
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
	return nil
}
