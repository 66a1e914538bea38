package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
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
		Task: plan.Task{Mode: rule.Finish, Release: &listed, Options: facts.Options{
			DataByLabel: f.whyDataStays() == "", KeepHistory: f.historyKept, ConfinedTo: confinedTo,
		}},
		Marks: !w.DryRun,
		Reach: engine.FinishReach(&listed, w.client.Types(), confinedTo),
		Record: engine.Record{
			// The check asks the API server, because the watch may be behind or cut.
			Check:   release.Absent{Store: store, ID: f.id, StorageNamespace: f.StorageNamespace}.Check,
			Journal: journalInInventory{watcher: w, followed: f},
		},
		Others: &rememberedReleases{memory: w.memory, beside: f.entry},
	}
	if w.Namespace != "" { // memory has only that namespace's releases, and the user may be able to read more
		config.Others = store.Others(nil)
	}
	return config, nil
}

// finish drives an attempt until it has to wait, or ends.
func (w *watcher) finish(ctx context.Context, f *followed) {
	if f.attempt == nil {
		config, err := w.engineConfig(ctx, f)
		if err != nil {
			w.stoppedBy(ctx, f, err)
			return
		}
		f.attempt = &attempt{Engine: engine.New(w.client, config), giveUpAt: time.Now().Add(patience)}
	}
	wait, err := w.step(ctx, f)
	if wait > 0 {
		w.memory.observe(f, engineWaits, time.Now().Add(wait))
	} else if ctx.Err() == nil {
		w.conclude(ctx, f, err)
	}
}

// step returns no wait when the attempt has ended.
func (w *watcher) step(ctx context.Context, f *followed) (time.Duration, error) {
	run := f.attempt
	for !run.Phase().Done() {
		if run.Phase() == engine.Planned {
			run.warnings = reportOn(f, run.Engine).Consequences(ctx)
			if count := len(run.Plan().Pending(plan.StorageNamespace)); count > w.MaxDeletes {
				return 0, fmt.Errorf("%w %s, which is more than --max-deletes", errOverCap, hint.Count(count, "object"))
			} else if w.DryRun || count == 0 {
				return 0, run.MarkKept(ctx)
			}
		}
		wait, err := run.Step(ctx)
		switch {
		case err != nil:
			return 0, err
		case run.stalled():
			return 0, errStalled
		case wait > 0:
			return wait, nil
		}
	}
	return 0, nil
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

// conclude reports on the attempt, and observes how it has ended.
func (w *watcher) conclude(ctx context.Context, f *followed, err error) {
	run := f.attempt
	switch {
	case errors.Is(err, engine.ErrDoubt):
		w.reportStopped(ctx, f, run, errors.New(run.Plan().Doubt.Detail))
		w.inDoubt(ctx, f, run.Plan().Doubt)
		return
	case errors.Is(err, engine.ErrReinstalled), run.Plan() == nil:
		w.reportStopped(ctx, f, run, err)
		w.stoppedBy(ctx, f, err)
		return
	case run.Outage() != nil:
		w.reportStopped(ctx, f, run, run.Outage())
		w.stoppedBy(ctx, f, run.Outage())
		return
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
		w.memory.note(f, somethingLeft)
	case f.historyKept && run.Plan().KeepsForHistory(): // the inventory stays, so that the rest can go once the history has
		f.AwaitsPurge = true
		f.changed()
		w.memory.note(f, historyNeedsTheRest)
	default:
		w.memory.note(f, nothingToDo)
	}
}

// couldMend reports whether a later attempt could do more. It could not for what RBAC hides outside the one namespace in
// which the watcher may act for this release.
func (w *watcher) couldMend(f *followed, gap engine.Gap) bool {
	home := w.confinement(f.StorageNamespace)
	return !cluster.Forbidden(gap.Err) || home == "" || gap.Namespace == home
}

// journalInInventory is the journal of a release that has no record to keep one.
type journalInInventory struct {
	watcher  *watcher
	followed *followed
}

func (j journalInInventory) Load() engine.Journal {
	return engine.Journal{Notes: facts.ParseNotes(j.followed.Traced)}
}

// Save stores the notes. No phase needs storing, as no hook runs.
func (j journalInInventory) Save(ctx context.Context, journal engine.Journal) error {
	if journal.Notes.Len() > len(j.followed.Traced) {
		j.followed.Traced = facts.FormatNotes(journal.Notes)
		j.followed.changed()
	}
	if err := j.watcher.save(ctx, j.followed); engine.Transient(err) {
		return err
	}
	return nil // the journal is best effort, and the reconcile reports an inventory that cannot be stored
}
