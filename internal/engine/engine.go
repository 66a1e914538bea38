// Package engine carries out a plan: it observes the cluster, has the planner decide, and sends the
// planner's steps. It knows nothing of flags, or of where a release is stored.
//
// The caller drives it. Step does what can be done now and says when to come back, so a command can
// loop over it and a controller can requeue it.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine/internal/write"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// Config describes a run.
type Config struct {
	Task   plan.Task
	Reach  Reach
	Record Record
	Others OtherReleases

	// CollectorWait is how long the garbage collector gets, in all, before the engine does its work.
	CollectorWait time.Duration
	// Marks has the run mark what it keeps, at its end.
	Marks bool
	// Backlog, if set, is shared by the runs that wait for the same collector.
	Backlog *Backlog
	// PretendGone are objects that a dry run plans without.
	PretendGone sets.Set[types.UID]

	// Notify, if set, is told what the run does, waits for, or warns of.
	Notify func(Level, string)
	// HookLog, if set, takes the pod logs that hooks ask to have shown.
	HookLog io.Writer
}

// Engine is one run. It is not safe for concurrent use.
type Engine struct {
	Config
	*Observer
	gate *write.Gate

	phase      Phase
	phaseBegan time.Time
	journal    *Journal // nil if the record keeps none
	ledger     *ledger

	hooks   map[Phase][]*Hook // those of the phases that have yet to finish
	hookRun *hookRun          // of the present phase

	tries     map[types.UID]int // the writes sent since the last look
	pace      *pace
	patience  patience
	nextLook  time.Time     // zero if no look is due
	lookTook  time.Duration // the last one
	lastWrite time.Time
	lastBusy  time.Time // when something was last seen that had yet to go
	comebacks int       // how often Proving has found something
	outage    outage
}

// New returns a run in the phase Surveying.
func New(client *cluster.Client, config Config) *Engine {
	e := &Engine{
		Config: config, Observer: NewObserver(client, config.Task, config.Reach, config.Others),
		gate: write.New(client), ledger: newLedger(), pace: newPace(), patience: patience{budget: config.CollectorWait},
	}
	e.pretendGone = config.PretendGone
	e.onLook = func() { e.tries = map[types.UID]int{} }
	e.onPlan = func() {
		e.ledger.record(e.plan, e.view.World)
		e.reportBacklog()
	}
	if config.Backlog == nil {
		e.Backlog = &Backlog{}
	}
	if config.Record.Journal != nil {
		e.journal = new(config.Record.Journal.Load())
		e.journal.Cascade = config.Task.Cascade
		e.view.Recall(e.journal.Notes)
	}
	e.loadHooks()
	return e
}

// Phase returns how far the run has come.
func (e *Engine) Phase() Phase { return e.phase }

// TakeOnlyJobs narrows a sweep that is Planned to these of its finished Jobs.
func (e *Engine) TakeOnlyJobs(ctx context.Context, jobs sets.Set[types.UID]) error {
	e.task.JobsInTurn = jobs
	return e.replan(ctx)
}

// ErrRefused means that the run must not begin. The plan's Collateral, DataAtRisk and HookConflicts say why.
var ErrRefused = errors.New("refused before any change")

// ErrListingFailed ends a run before any change, because its plan has an AwaitedListing.
var ErrListingFailed = errors.New("it cannot be told whether the uninstall is safe")

// ErrDoubt ends a run when its plan has a Doubt.
var ErrDoubt = errors.New("the release may not have been uninstalled")

// ErrStuck ends a run when all that is left is something that RBAC forbids it to delete.
var ErrStuck = errors.New("nothing more can be deleted")

// Step does what can be done now, and returns how long to wait before the next step. It never sleeps.
// An error ends the run, except that Step itself waits out an API server that is not answering.
//
// A delete hook is watched in the background, so a run that has any must pass every step the same context.
func (e *Engine) Step(ctx context.Context) (time.Duration, error) {
	if wait := e.awaitServer(ctx); wait > 0 {
		return wait, nil
	}
	wait, err := e.step(ctx)
	if err == nil && e.plan != nil && e.plan.Doubt != nil {
		return 0, ErrDoubt
	}
	if ctx.Err() == nil && Transient(err) {
		return e.noteOutage(err), nil
	}
	if ctx.Err() == nil { // a step that was cut short does not show that the server is back
		e.outage = outage{}
	}
	return wait, err
}

// StepUntil steps, and sleeps in between, until the run has reached such a phase.
func (e *Engine) StepUntil(ctx context.Context, reached func(Phase) bool) error {
	defer e.Backlog.set(e, 0)
	for !reached(e.phase) {
		wait, err := e.Step(ctx)
		if err == nil && wait > 0 {
			err = cluster.Pause(ctx, wait)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Every case may be run again after an error.
func (e *Engine) step(ctx context.Context) (time.Duration, error) {
	switch e.phase {
	case Surveying:
		return 0, e.firstSurvey(ctx)
	case Planned:
		e.task.Closed = true
		return 0, e.enterHooks(ctx, PreDeleteHooks)
	case PreDeleteHooks, PostDeleteHooks:
		return e.runHooks(ctx)
	case DeletingWebhooks:
		return e.deleteWebhooks(ctx)
	case DeletingFirst:
		return e.drive(ctx, plan.First, e.allSent, DeletingManifest)
	case DeletingManifest:
		return e.deleteManifest(ctx)
	case Converging:
		return e.drive(ctx, plan.Hooks, e.gone, Proving)
	case DeletingContainers:
		return e.drive(ctx, plan.Containers, e.gone, Proving)
	case Proving:
		return e.prove(ctx)
	case DeletingStorageNamespace:
		return e.deleteStorageNamespace(ctx)
	case ClosingRecord:
		return 0, e.closeRecord(ctx)
	case AwaitingStorageNamespace:
		return e.drive(ctx, plan.StorageNamespace, e.gone, Purged)
	}
	return 0, nil
}

// enter moves on to a phase. If a later run could carry on from there, it journals that first.
func (e *Engine) enter(ctx context.Context, phase Phase) error {
	if phase == Converging || phase == Proving {
		if err := e.barReinstall(ctx); err != nil {
			return err
		}
	}
	switch phase {
	case PreDeleteHooks, DeletingWebhooks, PostDeleteHooks, Converging:
		if err := e.checkpoint(ctx, phase); err != nil {
			return err
		}
	}
	if phase == DeletingWebhooks && e.journal != nil {
		e.notify(Doing, e.task.Release.Name+": deleting")
	}
	e.phase, e.phaseBegan, e.pace, e.nextLook = phase, time.Now(), newPace(), time.Time{}
	return nil
}

func (e *Engine) firstSurvey(ctx context.Context) error {
	survey := e.Survey
	if e.outage.err != nil {
		survey = e.resurvey
	}
	if e.task.Release != nil || e.task.ListLitter {
		if err := e.others.Refresh(ctx); err != nil {
			return err
		}
	}
	e.updateDueHooks()
	if err := survey(ctx); err != nil {
		return err
	}
	if err := e.reconsiderPreDeleteHooks(ctx); err != nil {
		return err
	}
	if scope, awaited := e.plan.AwaitedListing(); awaited {
		return fmt.Errorf("the listing of %s has failed, so %w", e.view.TypeOf(scope.Kind).Resource, ErrListingFailed)
	}
	if len(e.plan.HookConflicts) > 0 || len(e.plan.DataAtRisk) > 0 || (len(e.plan.Collateral) > 0 && !e.task.AllowCollateral) {
		return ErrRefused // once the run has begun, collateral only blocks its CRD or Namespace
	}
	return e.enter(ctx, Planned)
}
