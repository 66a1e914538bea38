package engine

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// Journal is what a run stores so that another can carry on from there.
type Journal struct {
	// Phase is the last reached of PreDeleteHooks, DeletingWebhooks, PostDeleteHooks and Converging. It is zero before them.
	Phase     Phase
	Cascade   metav1.DeletionPropagation
	HooksDone int                  // how many of this phase's hooks have finished
	Notes     sets.Set[facts.Note] // see plan.Untraceable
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

// checkpoint journals that the run has reached the phase, unless an earlier run had come as far.
func (e *Engine) checkpoint(ctx context.Context, phase Phase) error {
	if e.journal == nil || e.journal.Phase >= phase {
		return nil
	}
	next := *e.journal
	next.Phase, next.HooksDone = phase, 0
	if phase == DeletingWebhooks {
		next.Notes = next.Notes.Union(e.plan.Untraceable())
	}
	return e.save(ctx, next)
}

// journalUntraceable stores, before a wave of writes, the notes on what a later run could not find again.
func (e *Engine) journalUntraceable(ctx context.Context) error {
	if e.journal == nil || !e.phase.DeletesBegun() || e.phase.RecordPurged() {
		return nil
	}
	notes := e.plan.Untraceable()
	if e.journal.Notes.IsSuperset(notes) {
		return nil
	}
	next := *e.journal
	next.Notes = next.Notes.Union(notes)
	return e.save(ctx, next)
}

// save is best effort, as Helm's own updates of the record are during an uninstall.
func (e *Engine) save(ctx context.Context, journal Journal) error {
	journal.Notes = journal.Notes.Union(e.plan.ProvenByLastRun())
	switch err := e.Record.Journal.Save(ctx, journal); {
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
