package watch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	helm "helm.sh/helm/v3/pkg/release"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// follow brings what is known of a place's releases up to date with its latest record.
func (w *watcher) follow(ctx context.Context, at place) error {
	defer w.records.markRead(at)
	latest, seen := w.records.take(at)
	var current *followed
	for _, f := range w.memory.at(at) {
		if latest != nil && f.RecordUID == latest.uid {
			current = f
		}
	}
	if latest == nil {
		var err error
		if latest, err = w.unwatchedLatest(ctx, at); err != nil {
			return err
		}
		if current = w.outlivesItsRecord(at, latest); current != nil {
			w.noteUninstall(at, seen, nil)
			w.memory.note(current, sawRecord)
			w.memory.setInstalled(at, current.contents)
			return nil
		}
	}
	// An uninstall deletes the oldest revisions first, so reading again once it has begun would lose them.
	if latest != nil && (current == nil || (!leaving(latest.status) && (current.RecordVersion != latest.resourceVersion || current.hasOldFormat()))) {
		var err error
		if current, err = w.read(ctx, at, latest); err != nil {
			w.noteUninstall(at, seen, nil)
			return w.noteUnreadable(at, err)
		}
	}
	var alive *followed
	if current != nil && !leaving(latest.status) {
		alive = current
	}
	w.noteUninstall(at, seen, alive)

	var listed *contents
	for _, f := range w.memory.at(at) {
		historyKept := f == current && latest.status == helm.StatusUninstalled
		if f.historyKept != historyKept {
			f.historyKept, f.attempt = historyKept, nil
		}
		switch {
		case f == current && !historyKept:
			listed = f.contents
			w.memory.note(f, sawRecord)
		case f.AwaitsPurge && historyKept:
			w.memory.note(f, sawHistoryOnly)
		case f.AwaitsPurge:
			f.AwaitsPurge, f.foundAsHistory = false, false
			f.changed()
			w.memory.note(f, sawHistoryPurged)
		case f.state == Done && f != current:
			w.memory.forget(f)
		default:
			if f.UninstallEnded.IsZero() {
				f.UninstallEnded = w.client.Now()
				f.changed()
			}
			w.memory.note(f, sawNoRecord)
		}
	}
	w.memory.setInstalled(at, listed)
	return nil
}

// noteUninstall applies what the watches have shown of an uninstall. That is void for a release that is alive, as it is
// after a rollback, and so is what they show of an older revision. A newer one may be a record that was never read.
func (w *watcher) noteUninstall(at place, seen uninstallSeen, alive *followed) {
	for _, f := range w.memory.at(at) {
		newer := f.UninstallEnded.IsZero() && seen.revision > f.Revision
		if f == alive || seen.uid == "" || (f.RecordUID != seen.uid && !newer) {
			continue
		}
		w.noteBegan(f, seen.at)
		if (seen.underWay && !f.UninstallSeen) || (seen.labelled && !f.Protected) {
			f.UninstallSeen, f.Protected = f.UninstallSeen || seen.underWay, f.Protected || seen.labelled
			f.changed()
		}
	}
}

func (f *followed) hasOldFormat() bool { return f.version != 0 && f.version < inventory.FormatVersion }

// noteBegan converts to the API server's clock, by which objects are stamped.
func (w *watcher) noteBegan(f *followed, seenAt time.Time) {
	if f.UninstallBegan.IsZero() {
		f.UninstallBegan = w.client.Now().Add(-time.Since(seenAt))
		f.changed()
	}
}

// read makes a new inventory, which replaces that of the same release. It updates latest to what it has read,
// and returns nil if the records have gone meanwhile.
func (w *watcher) read(ctx context.Context, at place, latest *record) (*followed, error) {
	history, err := w.readHistory(ctx, at, latest.resourceVersion)
	if errors.Is(err, release.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	latest.uid, latest.resourceVersion, latest.status = history.Latest()
	f := &followed{entry: &entry{contents: pack(history.Inventory), header: header{
		Name: at.Name, Namespace: history.Namespace, StorageNamespace: at.Namespace, Driver: at.Driver,
		RecordUID: latest.uid, RecordVersion: latest.resourceVersion, Revision: history.Revision(), Protected: history.Labels().Protected,
	}}}
	known := w.memory.at(at)
	i := slices.IndexFunc(known, func(old *followed) bool { return old.Namespace == f.Namespace })
	if i >= 0 && known[i].RecordUID == f.RecordUID && leaving(latest.status) {
		return known[i], nil
	}
	f.DeploymentSeen = w.seesDeployment(ctx, history.Inventory)
	if i >= 0 {
		w.memory.forget(known[i])
		if known[i].storage != notStored {
			f.storage = outdated
		}
	}
	if leaving(latest.status) {
		w.noteBegan(f, time.Now())
	}
	if f.foundAsHistory = i < 0 && latest.status == helm.StatusUninstalled; f.foundAsHistory && !history.UninstallBegan.IsZero() {
		f.UninstallBegan = history.UninstallBegan
		f.UninstallEnded = slices.MaxFunc([]time.Time{history.UninstallBegan, latest.modified}, time.Time.Compare)
	}
	w.memory.put(f)
	return f, nil
}

// readHistory discovers again if the release has a kind that is not known, because its scope decides where its objects are.
func (w *watcher) readHistory(ctx context.Context, at place, asOf string) (*release.History, error) {
	store, err := release.Open(w.client, at.Namespace, string(at.Driver), "")
	if err != nil {
		return nil, err
	}
	store = store.AsOf(asOf)
	w.decoding <- struct{}{}
	defer func() { <-w.decoding }()
	unserved := func(history *release.History) int {
		types := w.client.Types()
		return len(slices.DeleteFunc(history.Refs().UnsortedList(), func(ref kube.Ref) bool { return types[ref.Kind].Resource != "" }))
	}
	history, err := store.History(ctx, at.Name)
	if history != nil && unserved(history) > 0 {
		before := unserved(history)
		if err := w.client.Discover(ctx); err != nil {
			return nil, err
		}
		if unserved(history) < before {
			history, err = store.History(ctx, at.Name)
		}
	}
	return history, err
}

// noteUnreadable tells other releases that this one may list anything. It returns the error if trying again could help.
func (w *watcher) noteUnreadable(at place, err error) error {
	w.memory.setInstalled(at, unreadable(at))
	if corrupt, ok := errors.AsType[*release.CorruptError](err); ok {
		w.Log.Warn("The release's record cannot be decoded", slog.String("release", at.Name), slog.String("namespace", at.Namespace),
			slog.String("error", corrupt.Cause.Error()))
		return nil
	}
	return fmt.Errorf("release %q in %s: %w", at.Name, at.Namespace, err)
}
