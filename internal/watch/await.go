package watch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// awaitQuiet starts the grace, if nothing suggests that the release is alive.
func (w *watcher) awaitQuiet(ctx context.Context, f *followed) time.Duration {
	f.awaited.stop()
	f.awaited = nil
	began := time.Now()
	doubt, err := w.findDoubt(ctx, f)
	switch {
	case err != nil:
		return w.stoppedBy(ctx, f, err)
	case doubt != nil:
		return w.inDoubt(ctx, f, doubt)
	}
	f.quietSince, f.dueAt, f.failures = began, began.Add(w.Grace), 0
	w.memory.setState(f, waiting)
	return max(time.Until(f.dueAt), time.Nanosecond)
}

func (w *watcher) findDoubt(ctx context.Context, f *followed) (*plan.Doubt, error) {
	config, err := w.engineConfig(ctx, f)
	if err != nil {
		return nil, err
	}
	config.Task.Mode = plan.AwaitFinish
	observer := engine.NewObserver(w.client, config.Task, engine.ManifestReach(config.Task.Release), config.Others)
	if err := config.Others.Refresh(ctx); err != nil {
		return nil, err
	}
	if err := observer.Survey(ctx); err != nil {
		return nil, err
	}
	if doubt := observer.Plan().Doubt; doubt != nil {
		return doubt, nil
	}
	return nil, config.Record.Check(ctx)
}

// inDoubt leaves the release alone until the cause of the doubt changes. The grace starts anew after that.
func (w *watcher) inDoubt(ctx context.Context, f *followed, doubt *plan.Doubt) time.Duration {
	f.attempt, f.quietSince, f.dueAt = nil, time.Time{}, time.Time{}
	if doubt.Object != nil {
		f.awaited = w.await(f, doubt.Object)
	}
	w.memory.setState(f, waiting)
	switch doubt.Cause {
	case plan.InstalledElsewhere:
		return w.drop(ctx, f) // that record has an inventory of its own
	case plan.StillAskedFor, plan.AwaitsSuccessor:
		if f.isNews(doubt.Detail) {
			w.logFor(f).Info("The release's record has gone, but it is left alone, because " + doubt.Detail)
		}
		if doubt.Cause == plan.StillAskedFor {
			return 0
		}
		defer w.memory.setState(f, waiting)
		return w.retryLater(f) // the successor's record is at another place, whose events do not come here
	case plan.Unreadable:
		return w.stoppedBy(ctx, f, errors.New(doubt.Detail))
	}
	// When a namespace is deleted, the record may go a moment before the objects.
	if wait := f.UninstallEnded.Add(w.Grace).Sub(w.client.Now()); wait > 0 {
		f.dueAt = time.Now().Add(wait)
		return wait
	}
	w.reportAbandoned(ctx, f, doubt)
	if doubt.Object == nil {
		return w.drop(ctx, f) // nothing could ever show an uninstall
	}
	return 0
}

func (w *watcher) reportAbandoned(ctx context.Context, f *followed, doubt *plan.Doubt) {
	w.memory.setState(f, abandoned)
	if !f.isNews("abandoned") {
		return
	}
	w.metrics.count(resultAbandoned)
	message := func(cause string) string {
		return fmt.Sprintf("Its record has gone, but %s, so nothing was deleted. If it is not needed, run: %s",
			cause, hint.Cluster{}.Tidy("sweep "+plan.Quote(f.Name), f.Namespace, false).With("--delete-abandoned"))
	}
	w.logFor(f).Warn(message(doubt.Detail), slog.String("reason", "Abandoned"))
	cause := doubt.Detail
	if home := w.confinement(f.StorageNamespace); home != "" && doubt.Object != nil && doubt.Object.Namespace != home {
		cause = "some of its objects may live on" // the Event's readers need not have the right to know which
	}
	w.recordEvent(ctx, f, cluster.Event{Warning: true, Reason: "Abandoned", Message: message(cause)})
}

// stoppedBy says why the release cannot be judged now, and backs off.
func (w *watcher) stoppedBy(ctx context.Context, f *followed, err error) time.Duration {
	if ctx.Err() == nil && !errors.Is(err, engine.ErrReinstalled) && f.isNews(err.Error()) {
		w.logFor(f).Warn("It cannot be told yet whether the release was uninstalled", slog.String("error", err.Error()))
	}
	f.quietSince = time.Time{}
	if engine.Transient(err) {
		f.failures = min(f.failures, 3) // the API server's return is not to be missed by an hour
	}
	return w.retryLater(f)
}

// isNews reports whether this differs from what was last said of the release.
func (f *followed) isNews(subject string) bool {
	news := f.lastReported != subject
	f.lastReported = subject
	return news
}

// awaited is a watch on one object. Its methods take nil for none.
type awaited struct {
	cancel context.CancelFunc
	fired  atomic.Bool
}

func (a *awaited) changed() bool { return a != nil && a.fired.Load() }

func (a *awaited) stop() {
	if a != nil {
		a.cancel()
	}
}

const (
	// lookAgainAfter stands in for a watch that cannot be had.
	lookAgainAfter = 10 * time.Minute
	// settleTime spaces the looks at a release whose objects go one after the other.
	settleTime = 250 * time.Millisecond
)

// await reconciles the release's place when the object changes. Until then the release costs no request.
func (w *watcher) await(f *followed, o *plan.Object) *awaited {
	ctx, cancel := context.WithCancel(w.running)
	a, at := &awaited{cancel: cancel}, f.place()
	go func() {
		pause := settleTime
		if err := w.client.AwaitChange(ctx, o); err != nil && !engine.Transient(err) {
			pause = lookAgainAfter
		}
		if cluster.Sleep(ctx, pause) == nil {
			a.fired.Store(true)
			w.queue.Add(at)
		}
	}()
	return a
}
