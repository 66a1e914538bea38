package watch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/event"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
)

// judge starts the grace, if nothing suggests that the release is alive.
func (w *watcher) judge(ctx context.Context, f *followed) {
	began := time.Now()
	switch doubt, err := w.findDoubt(ctx, f); {
	case err != nil:
		w.stoppedBy(ctx, f, err)
	case doubt != nil:
		w.inDoubt(ctx, f, doubt)
	default:
		w.memory.observe(f, noDoubt, began.Add(w.Grace))
	}
}

func (w *watcher) findDoubt(ctx context.Context, f *followed) (*rule.Doubt, error) {
	config, err := w.engineConfig(ctx, f)
	if err != nil {
		return nil, err
	}
	if doubt, err := engine.DoubtAboutUninstall(ctx, w.client, config.Task.Release, config.Others); doubt != nil || err != nil {
		return doubt, err
	}
	return nil, config.Record.Check(ctx)
}

// inDoubt leaves the release alone until the cause of the doubt changes. The grace starts anew after that.
func (w *watcher) inDoubt(ctx context.Context, f *followed, doubt *rule.Doubt) {
	if doubt.Object != nil {
		f.awaited = w.await(f, doubt.Object)
	}
	switch doubt.Cause {
	case rule.InstalledElsewhere:
		w.memory.note(f, nothingToDo) // that record has an inventory of its own
	case rule.StillAskedFor:
		w.reportLeftAlone(f, doubt)
		w.memory.note(f, askedFor)
	case rule.AwaitsSuccessor:
		w.reportLeftAlone(f, doubt)
		w.memory.note(f, successorAwaited)
	case rule.Unreadable:
		w.stoppedBy(ctx, f, errors.New(doubt.Detail))
	case rule.LivesOn:
		w.memory.observe(f, livesOn, time.Now().Add(f.UninstallEnded.Add(w.Grace).Sub(w.client.Now())))
		if f.state != Abandoned {
			return
		}
		w.reportAbandoned(ctx, f, doubt)
		if doubt.Object == nil {
			w.memory.note(f, nothingToDo) // nothing could ever show an uninstall
		}
	}
}

func (w *watcher) reportLeftAlone(f *followed, doubt *rule.Doubt) {
	if f.isNews(doubt.Detail) {
		w.logFor(f).Info("The release's record has gone, but it is left alone, because " + doubt.Detail)
	}
}

func (w *watcher) reportAbandoned(ctx context.Context, f *followed, doubt *rule.Doubt) {
	if !f.isNews("abandoned") {
		return
	}
	w.metrics.count(resultAbandoned)
	message := func(cause string) string {
		return fmt.Sprintf("Its record has gone, but %s, so nothing was deleted. If it is not needed, run: %s",
			cause, hint.Cluster{}.Tidy("sweep "+hint.Quote(f.Name), f.Namespace, false).With("--delete-abandoned"))
	}
	w.logFor(f).Warn(message(doubt.Detail), slog.String("reason", "Abandoned"))
	cause := doubt.Detail
	if home := w.confinement(f.StorageNamespace); home != "" && doubt.Object != nil && doubt.Object.Namespace != home {
		cause = "some of its objects may live on" // the Event's readers need not have the right to know which
	}
	w.recordEvent(ctx, f, event.Event{Warning: true, Reason: "Abandoned", Message: message(cause)})
}

// stoppedBy says why the release cannot be judged now, and backs off.
func (w *watcher) stoppedBy(ctx context.Context, f *followed, err error) {
	if ctx.Err() == nil && !errors.Is(err, engine.ErrReinstalled) && f.isNews(err.Error()) {
		w.logFor(f).Warn("It cannot be told yet whether the release was uninstalled", slog.String("error", err.Error()))
	}
	if engine.Transient(err) {
		w.memory.note(f, serverAway)
	} else {
		w.memory.note(f, cannotTell)
	}
}

// isNews reports whether this differs from what was last said of the release.
func (f *followed) isNews(subject string) bool {
	news := f.lastReported != subject
	f.lastReported = subject
	return news
}
