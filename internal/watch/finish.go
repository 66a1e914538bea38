package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// attempt is one run of the engine for a release.
type attempt struct {
	*engine.Engine
	// giveUpAt is when what has yet to go is reported, and left for a later attempt. Deleting moves it on.
	giveUpAt time.Time
	pending  int
	warnings []string
}

// patience is how long an attempt goes on while nothing goes. It outlasts a pod's default grace period.
const patience = 35 * time.Second

// engineConfig discovers first, because the watcher sends no request while nothing changes.
func (w *watcher) engineConfig(ctx context.Context, f *followed) (engine.Config, error) {
	if err := w.client.Discover(ctx); err != nil {
		return engine.Config{}, err
	}
	store, err := release.Open(w.client, f.StorageNamespace, string(f.Driver), "")
	if err != nil {
		return engine.Config{}, err
	}
	listed := *f.unpacked()
	listed.UninstallBegan, listed.UninstallEnded = f.UninstallBegan, f.UninstallEnded
	confinedTo := w.confinement(f.StorageNamespace)
	config := engine.Config{
		Task: plan.Task{Mode: plan.Finish, Release: &listed, Options: plan.Options{
			DataByLabel: f.whyDataStays() == "", KeepHistory: f.historyKept, ConfinedTo: confinedTo,
		}},
		Reach:  engine.FinishReach(&listed, w.client.Types(), confinedTo),
		Record: goneRecord{watcher: w, followed: f, store: store},
		Others: &rememberedReleases{memory: w.memory, beside: f.inventory},
	}
	if w.Namespace != "" { // memory has only that namespace's releases, and the user may be able to read more
		config.Others = store.Others(nil)
	}
	return config, nil
}

func (w *watcher) begin(ctx context.Context, f *followed) time.Duration {
	config, err := w.engineConfig(ctx, f)
	if err != nil {
		return w.stoppedBy(ctx, f, err)
	}
	f.attempt = &attempt{Engine: engine.New(w.client, config), giveUpAt: time.Now().Add(patience)}
	return w.step(ctx, f)
}

// step drives the attempt until it has to wait, or ends.
func (w *watcher) step(ctx context.Context, f *followed) time.Duration {
	run := f.attempt
	for !run.Phase().Done() {
		if run.Phase() == engine.Planned {
			run.warnings = reportOn(f, run.Engine).Consequences(ctx)
			if count := len(run.Plan().Pending(plan.StorageNamespace)); count > w.MaxDeletes {
				return w.conclude(ctx, f, fmt.Errorf("%w %s, which is more than --max-deletes", errOverCap, plan.Count(count, "object")))
			} else if w.DryRun || count == 0 {
				break
			}
		}
		wait, err := run.Step(ctx)
		switch {
		case err != nil:
			return w.conclude(ctx, f, err)
		case run.stalled():
			return w.conclude(ctx, f, errStalled)
		case wait > 0:
			return wait
		}
	}
	return w.conclude(ctx, f, nil)
}

var (
	errOverCap = errors.New("refusing to delete")
	errStalled = errors.New("the attempt has stalled")
)

func (a *attempt) stalled() bool {
	if a.Plan() != nil {
		pending := len(a.Plan().Pending(plan.StorageNamespace))
		if a.pending == 0 || pending < a.pending {
			if a.pending = pending; pending > 0 {
				a.giveUpAt = time.Now().Add(patience)
			}
		}
	}
	return time.Now().After(a.giveUpAt) && !a.Phase().Done()
}

// conclude reports on the attempt, and then drops the inventory or arranges the next attempt.
func (w *watcher) conclude(ctx context.Context, f *followed, err error) time.Duration {
	run := f.attempt
	f.attempt = nil
	switch {
	case ctx.Err() != nil:
		return 0
	case errors.Is(err, engine.ErrDoubt):
		w.reportStopped(ctx, f, run, errors.New(run.Plan().Doubt.Detail))
		return w.inDoubt(ctx, f, run.Plan().Doubt)
	case errors.Is(err, engine.ErrReinstalled), run.Plan() == nil:
		w.reportStopped(ctx, f, run, err)
		return w.stoppedBy(ctx, f, err)
	case run.Outage() != nil:
		w.reportStopped(ctx, f, run, run.Outage())
		return w.stoppedBy(ctx, f, run.Outage())
	case errors.Is(err, errStalled), errors.Is(err, engine.ErrStuck):
		if len(run.Plan().Pending(plan.StorageNamespace)) > 0 {
			err = nil // the objects that remain say it all
		}
	}
	gaps, _ := run.Gaps()
	if i := slices.IndexFunc(gaps, func(gap engine.Gap) bool { return gap.Needed && w.couldMend(f, gap) }); i >= 0 && err == nil {
		err = fmt.Errorf("%s could not be read: %w", gaps[i].Resource, gaps[i].Err)
	}
	switch finished := w.report(ctx, f, run, err); {
	case !finished:
		return w.retryLater(f)
	case f.historyKept && run.Plan().KeepsForHistory():
		return w.awaitPurge(f)
	}
	return w.drop(ctx, f)
}

// couldMend reports whether a later attempt could do more. It could not for what RBAC hides outside the one namespace in
// which the watcher may act for this release.
func (w *watcher) couldMend(f *followed, gap engine.Gap) bool {
	home := w.confinement(f.StorageNamespace)
	return !cluster.Forbidden(gap.Err) || home == "" || gap.Namespace == home
}

// awaitPurge keeps the inventory, so that what a rollback would need can go once the history has.
func (w *watcher) awaitPurge(f *followed) time.Duration {
	f.awaited.stop()
	f.AwaitsPurge, f.finished = true, true
	f.changed()
	w.memory.setState(f, "")
	return time.Nanosecond // to store that
}

// goneRecord is the engine.Record of a release that has none. Its journal is in the inventory.
type goneRecord struct {
	engine.NoRecord
	watcher  *watcher
	followed *followed
	store    *release.Store
}

// Check asks the API server, because the watch may be behind or cut.
func (r goneRecord) Check(ctx context.Context) error {
	return r.store.CheckUninstalled(ctx, plan.ReleaseID{Name: r.followed.Name, Namespace: r.followed.Namespace})
}

func (r goneRecord) Journal() *engine.Journal {
	return &engine.Journal{Traced: sets.New(r.followed.Traced...)}
}

// Save stores the UIDs that a later attempt could not tie to the release again. No phase needs storing, as no hook runs.
func (r goneRecord) Save(ctx context.Context, journal engine.Journal) error {
	if journal.Traced.Len() > len(r.followed.Traced) {
		r.followed.Traced = sets.List(journal.Traced)
		r.followed.changed()
	}
	if err := r.watcher.save(ctx, r.followed); engine.Transient(err) {
		return err
	}
	return nil // the journal is best effort, and the reconcile reports an inventory that cannot be stored
}
