package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// Record is wherever the release is stored. NoRecord is the one of a run that has no release.
type Record interface {
	// Check returns ErrReinstalled if the release's name now stands for something that was not surveyed.
	Check(context.Context) error
	// Journal returns what an earlier run has left, or nil if this record keeps no journal.
	Journal() *Journal
	// Save stores the journal, and the hooks' runs.
	Save(context.Context, Journal) error
	// BarReinstall keeps the release in a status under which Helm refuses to install it again, or ends that.
	BarReinstall(ctx context.Context, barred bool) error
	// DeleteHooks returns the hooks of PreDeleteHooks or PostDeleteHooks, in the order in which they run.
	DeleteHooks(Phase) []*Hook
	// Finish gives up the record, now that nothing can need it. It reports whether it has purged it.
	Finish(context.Context) (purged bool, err error)
}

// What a Record's methods can return.
var (
	ErrReinstalled = errors.New("it was installed, upgraded or rolled back meanwhile")
	ErrTakenOver   = errors.New("another process is uninstalling it; run again when that one has ended")
	// ErrPurged means that another uninstall has finished, and so has run the hooks.
	ErrPurged = errors.New("its record has been purged")
	// ErrReadOnly means that the record cannot be updated: the user may not, or it has no room.
	ErrReadOnly = errors.New("its record cannot be updated")
)

// Journal is what a run stores so that another can carry on from there.
type Journal struct {
	// Phase is the last reached of PreDeleteHooks, DeletingWebhooks, PostDeleteHooks and Converging. It is zero before them.
	Phase     Phase
	Cascade   metav1.DeletionPropagation
	HooksDone int                 // how many of this phase's hooks have finished
	Traced    sets.Set[types.UID] // see plan.Untraceable
	// Helm is not stored. It is read from a record that has no journal.
	Helm HelmProgress
}

// HelmProgress is how far an unfinished uninstall by plain Helm has come.
type HelmProgress int

const (
	// HelmNotBegun means that the record shows no such uninstall.
	HelmNotBegun HelmProgress = iota
	// HelmInHooks means that it started a pre-delete hook, and did not see it succeed.
	HelmInHooks
	// HelmPastHooks means that it finished or skipped the pre-delete hooks, and so may have deleted objects.
	HelmPastHooks
)

// HookRun is the latest run of a hook.
type HookRun struct {
	State          HookState
	Started, Ended time.Time
	// ByUninstall is true if it is known to have run as a delete hook, and not for another of its events.
	ByUninstall bool
}

// HookState is how far a hook's run has come. The values are Helm's.
type HookState string

// The states.
const (
	HookRunning   HookState = "Running"
	HookSucceeded HookState = "Succeeded"
	HookFailed    HookState = "Failed"
)

// NoRecord is a Record that stores nothing.
type NoRecord struct{}

// Check finds no fault.
func (NoRecord) Check(context.Context) error { return nil }

// Journal returns nil.
func (NoRecord) Journal() *Journal { return nil }

// Save stores nothing.
func (NoRecord) Save(context.Context, Journal) error { return nil }

// BarReinstall has no status to set.
func (NoRecord) BarReinstall(context.Context, bool) error { return nil }

// DeleteHooks returns none.
func (NoRecord) DeleteHooks(Phase) []*Hook { return nil }

// Finish has nothing to purge.
func (NoRecord) Finish(context.Context) (bool, error) { return false, nil }

// checkpoint journals that the run has reached the phase, unless an earlier run had come as far.
func (e *Engine) checkpoint(ctx context.Context, phase Phase) error {
	if e.journal == nil || e.journal.Phase >= phase {
		return nil
	}
	next := *e.journal
	next.Phase, next.HooksDone = phase, 0
	if phase == DeletingWebhooks {
		next.Traced = next.Traced.Union(e.plan.Untraceable())
	}
	return e.save(ctx, next)
}

// journalUntraceable stores, before a wave of writes, the UIDs that a later run could not find again.
func (e *Engine) journalUntraceable(ctx context.Context) error {
	if e.journal == nil || !e.phase.DeletesBegun() || e.phase.RecordPurged() {
		return nil
	}
	uids := e.plan.Untraceable()
	if e.journal.Traced.IsSuperset(uids) {
		return nil
	}
	next := *e.journal
	next.Traced = next.Traced.Union(uids)
	return e.save(ctx, next)
}

// barReinstall lasts while claims go. A new release would reuse them unchanged, so no precondition could notice it.
func (e *Engine) barReinstall(ctx context.Context) error {
	claimsGo := slices.ContainsFunc(e.plan.Pending(plan.Hooks), func(v *plan.Verdict) bool { return v.Kind == plan.Claim })
	err := e.Record.BarReinstall(ctx, claimsGo)
	if errors.Is(err, ErrPurged) || errors.Is(err, ErrReadOnly) {
		return nil // the check before each batch still applies
	}
	return err
}

// save is best effort, as Helm's own updates of the record are during an uninstall.
func (e *Engine) save(ctx context.Context, journal Journal) error {
	journal.Traced = journal.Traced.Union(e.plan.ProvenByLastRun())
	switch err := e.Record.Save(ctx, journal); {
	case errors.Is(err, ErrPurged):
		clear(e.hooks) // what that uninstall has left is still worth removing
	case errors.Is(err, ErrReadOnly):
		e.notify(Warning, fmt.Sprintf("If the uninstall of %q is interrupted, it may not resume fully, because %v.", e.task.Release.Name, err))
	case err != nil:
		return err
	}
	*e.journal = journal
	return nil
}
