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
		if f.UninstallEnded.IsZero() || f.finished {
			continue
		}
		if wait := w.advance(ctx, f); wait > 0 && (soonest == 0 || wait < soonest) {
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

// advance returns when to come back to a release whose record has gone. Zero is not until something changes.
func (w *watcher) advance(ctx context.Context, f *followed) time.Duration {
	switch {
	case f.attempt != nil:
		return w.step(ctx, f)
	case time.Now().Before(f.dueAt) && !f.awaited.changed():
		return time.Until(f.dueAt)
	case f.dueAt.IsZero() && f.awaited != nil && !f.awaited.changed():
		return 0
	case !w.records.readUpTo(f.othersAsOf()):
		return sharingWindow
	case f.quietSince.IsZero():
		return w.awaitQuiet(ctx, f)
	}
	return w.begin(ctx, f)
}

// save stores an inventory that has changed. History needs none, because its record stays.
func (w *watcher) save(ctx context.Context, f *followed) error {
	needless := f.finished || (f.foundAsHistory && len(f.Traced) == 0)
	if w.DryRun || f.storage == upToDate || f.storage == tooLarge || (needless && !f.AwaitsPurge) {
		return nil
	}
	err := w.store.put(ctx, f.inventory, f.storage == outdated)
	if cluster.TooLarge(err) {
		w.warn(ctx, f, "InventoryTooLarge", "Its inventory does not fit into a ConfigMap, so an uninstall is finished only if the watcher is running at the time.")
		if err = w.store.remove(ctx, f.inventory); err == nil { // an earlier revision's must not stand in for it
			f.storage = tooLarge
		}
	} else if err == nil {
		f.storage = upToDate
	}
	return err
}

// drop removes the inventory of a release that needs no more work.
func (w *watcher) drop(ctx context.Context, f *followed) time.Duration {
	if f.storage != notStored && !w.DryRun {
		if err := w.store.remove(ctx, f.inventory); err != nil {
			w.logFor(f).Error("Its inventory could not be removed", slog.String("error", err.Error()))
			return w.retryLater(f)
		}
	}
	f.awaited.stop()
	f.finished, f.storage = true, notStored
	w.memory.setState(f, "")
	return time.Nanosecond // for follow, which forgets it unless its history is kept
}

// retryLater backs off. The doubts are checked again in the attempt, so the grace is not repeated.
func (w *watcher) retryLater(f *followed) time.Duration {
	wait := min(firstRetry<<min(f.failures, 12), longestRetry)
	f.failures, f.attempt, f.dueAt = f.failures+1, nil, time.Now().Add(wait)
	w.memory.setState(f, failing)
	return wait
}

// othersAsOf is the time up to which other releases' records must have been read before this one is judged.
func (f *followed) othersAsOf() time.Time {
	if f.dueAt.IsZero() {
		f.dueAt = time.Now()
	}
	return f.dueAt
}

func (w *watcher) logFor(f *followed) *slog.Logger {
	return w.Log.With(slog.String("release", f.Name), slog.String("namespace", f.Namespace))
}
