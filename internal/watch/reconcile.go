package watch

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
)

// Reconcile brings a place's inventories up to date with its records, and moves each release that has lost its
// record towards being finished. It never sleeps, so a release that cannot be finished holds up no other.
func (w *watcher) Reconcile(ctx context.Context, at place) (reconcile.Result, error) {
	errs := []error{w.follow(ctx, at)}
	var soonest time.Duration
	for _, f := range w.memory.at(at) {
		errs = append(errs, w.save(ctx, f))
		wait := w.advance(ctx, f)
		if wait > 0 && (soonest == 0 || wait < soonest) {
			soonest = wait
		}
	}
	if soonest > 0 {
		w.queue.AddAfter(at, soonest) // a result's RequeueAfter would be dropped if there is an error too
	}
	if ctx.Err() != nil {
		return reconcile.Result{}, nil //nolint:nilerr // the watcher is stopping, and the next one starts from what is stored
	}
	return reconcile.Result{}, errors.Join(errs...)
}

// othersPoll is how often a release looks whether the other releases' records have been read.
const othersPoll = 50 * time.Millisecond

// advance does what the release's state asks for now, and returns when to come back. Zero is not until something changes.
func (w *watcher) advance(ctx context.Context, f *followed) time.Duration {
	if f.awaited.changed() {
		w.memory.note(f, causeChanged)
	}
	w.memory.note(f, timeCame)
	if f.due(time.Now()) {
		if f.attempt == nil && f.state != Closing && !w.records.readUpTo(f.wake) {
			return othersPoll
		}
		w.act(ctx, f)
		if f.finished() {
			return time.Nanosecond // to store AwaitsPurge, or for follow to forget the release
		}
	}
	if f.wake.IsZero() {
		return 0
	}
	return max(time.Until(f.wake), time.Nanosecond)
}

// act is for the states in which there is work to do. Each action ends by observing what it has found.
func (w *watcher) act(ctx context.Context, f *followed) {
	ctx, leave := w.rounds.Join(ctx)
	defer leave()
	switch f.state {
	case Gone:
		w.judge(ctx, f)
	case Finishing:
		w.finish(ctx, f)
	}
	if f.state == Closing {
		w.removeInventory(ctx, f)
	}
}

// save stores an inventory that has changed. History needs none, because its record stays.
func (w *watcher) save(ctx context.Context, f *followed) error {
	needless := f.finished() || (f.foundAsHistory && len(f.Traced) == 0)
	if w.DryRun || f.storage == upToDate || f.storage == tooLarge || (needless && !f.AwaitsPurge) {
		return nil
	}
	err := w.store.put(ctx, f.entry, f.storage == outdated)
	if cluster.TooLarge(err) {
		w.warn(ctx, f, "InventoryTooLarge", "Its inventory does not fit into a ConfigMap, so an uninstall is finished only if the watcher is running at the time.")
		if err = w.store.remove(ctx, f.entry); err == nil { // an earlier revision's must not stand in for it
			f.storage = tooLarge
		}
	} else if err == nil {
		f.storage = upToDate
	}
	return err
}

func (w *watcher) removeInventory(ctx context.Context, f *followed) {
	if f.storage != notStored && !w.DryRun {
		if err := w.store.remove(ctx, f.entry); err != nil {
			w.logFor(f).Error("Its inventory could not be removed", slog.String("error", err.Error()))
			w.memory.note(f, inventoryStuck)
			return
		}
	}
	f.storage = notStored
	w.memory.note(f, inventoryRemoved)
}

func (w *watcher) logFor(f *followed) *slog.Logger {
	return w.Log.With(slog.String("release", f.Name), slog.String("namespace", f.Namespace))
}
