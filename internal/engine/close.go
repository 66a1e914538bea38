package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// recordNeeded reports whether a later run has something to finish. The record is the only way back in.
func (e *Engine) recordNeeded() bool { return e.blocked() || e.unread().Len() > 0 }

// deleteStorageNamespace comes before the purge, so that a run which is cut or refused here still has its record.
func (e *Engine) deleteStorageNamespace(ctx context.Context) (time.Duration, error) {
	if e.recordNeeded() {
		return 0, e.enter(ctx, Finished)
	}
	return e.drive(ctx, plan.StorageNamespace, func(stage plan.Stage) bool {
		return !slices.ContainsFunc(e.plan.Pending(stage), func(v *plan.Verdict) bool {
			return v.Kind == kube.Namespace && !v.Deleting() && !e.view.Traced[v.UID].Sent
		})
	}, ClosingRecord)
}

func (e *Engine) closeRecord(ctx context.Context) error {
	namespaceGoes := e.storageNamespaceDeleted()
	if e.Record.Closer == nil || (!namespaceGoes && e.recordNeeded()) {
		return e.enter(ctx, Finished)
	}
	purged, err := e.Record.Closer.Finish(ctx)
	switch {
	case errors.Is(err, ErrReadOnly):
		e.notify(Warning, "The history of \""+e.task.Release.Name+"\" is kept, but does not show it as uninstalled, because "+err.Error()+".")
	case namespaceGoes && cluster.Forbidden(err): // the user's rights went with the Namespace, and so do the records
		return e.enter(ctx, AwaitingStorageNamespace)
	case err != nil:
		return err
	case purged:
		return e.enter(ctx, AwaitingStorageNamespace)
	}
	return e.enter(ctx, Finished)
}

func (e *Engine) storageNamespaceDeleted() bool {
	for _, entry := range e.ledger.entries {
		if entry.Kind == kube.Namespace && entry.Stage == plan.StorageNamespace && entry.Going() {
			return true
		}
	}
	return false
}

// barReinstall lasts while claims go. A new release would reuse them unchanged, so no precondition could notice it.
func (e *Engine) barReinstall(ctx context.Context) error {
	if e.Record.Closer == nil {
		return nil
	}
	claimsGo := slices.ContainsFunc(e.plan.Pending(plan.Hooks), func(v *plan.Verdict) bool { return v.Kind == kube.Claim })
	err := e.Record.Closer.BarReinstall(ctx, claimsGo)
	if errors.Is(err, ErrPurged) || errors.Is(err, ErrReadOnly) {
		return nil // the check before each batch still applies
	}
	return err
}
