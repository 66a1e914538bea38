package uninstall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/release"
	"github.com/helm-tidy/helm-tidy/internal/report"
)

// uninstall removes one release.
func (q *queued) uninstall(ctx context.Context, options Options) *report.Draft {
	c := q.connection
	history, err := q.history, q.err
	if errors.Is(err, release.ErrNotFound) {
		return c.uninstallWithoutRecord(ctx, q.name, options)
	} else if err != nil {
		return report.New().Of(kube.ReleaseID{Name: q.name, Namespace: c.Namespace}, err)
	}
	if !q.usesChart {
		options.Chart = ""
	}
	if !options.DryRun && !history.Uninstalled() {
		history.PrepareToSave()
	}
	r := c.newUninstall(history, options)
	draft := r.conclude(ctx, r.uninstall(ctx, history, options))
	if options.DryRun {
		var gone []types.UID
		for o := range r.engine.View().Objects() {
			if history.Records.Has(o.Ref) && !options.KeepHistory {
				gone = append(gone, o.UID)
			}
		}
		c.pretended.add(q.stored(), gone)
	}
	return draft
}

const historyRetry = 250 * time.Millisecond

// readHistory waits out what the engine would wait out.
func (c *connection) readHistory(ctx context.Context, name string) (*release.History, error) {
	for {
		history, err := c.store.History(ctx, name)
		if !engine.Transient(err) {
			return history, err
		}
		c.progress(Progress{Message: "waiting for the API server: " + err.Error(), Waiting: true})
		if cluster.Sleep(ctx, historyRetry) != nil {
			return nil, fmt.Errorf("gave up waiting, and changed nothing: %w", err)
		}
		_ = c.client.Discover(ctx) // if that fails, so does the next try
	}
}

func (c *connection) newUninstall(history *release.History, options Options) *run {
	asked := cmp.Or(options.Cascade, Background)
	// Dependents that were set free must not pass for leftovers.
	if journal := history.Load(); journal.Phase.DeletesBegun() && journal.Cascade == metav1.DeletePropagationOrphan {
		options.Cascade = Orphan
	}
	history.Keep, history.Description = options.KeepHistory, options.Description
	all, common := options.DeleteAll, options.Common
	common.DeleteData = common.DeleteData || all
	task := plan.Task{Mode: rule.Uninstall, Release: history.Inventory, Options: facts.Options{
		Cascade: propagation[options.Cascade], KeepHistory: options.KeepHistory, AllowCollateral: options.AllowCollateral,
		DeleteCRDs: options.DeleteCRDs || all, DeleteNamespace: options.DeleteNamespace || all, DeleteWebhooks: options.DeleteWebhooks || all,
		DeleteGenerated: options.DeleteGenerated || all, DeleteKeptCRDs: all, ConfinedTo: options.confinement(history.StorageNamespace),
	}}
	reach := engine.ReleaseReach(history.Inventory, c.client.Types())
	if history.Uninstalled() {
		task.Mode, task.DeleteAbandoned, reach = rule.KeptHistory, options.DeleteAbandoned, reach.AndMarked()
	}
	record := history.Record()
	if options.NoHooks {
		record.Hooks = nil
	}
	r := c.newRun(engine.Config{
		Task: task, Reach: reach, Record: record, Marks: true,
		Others:        c.store.Others(c.pretended.releases().Insert(kube.ReleaseID{Name: history.Name, Namespace: history.StorageNamespace})),
		CollectorWait: options.GCWait,
	}, common, c.uninstallCommand(history.Name, options))
	r.gaps, r.rerunTakesFlags = history.Gaps, options.KeepHistory
	if options.Cascade == Orphan && asked != Orphan {
		r.warn(fmt.Sprintf("The uninstall of %q began with --cascade orphan, and goes on that way.", history.Name))
	}
	return r
}

func (r *run) uninstall(ctx context.Context, history *release.History, options Options) error {
	err := r.survey(ctx)
	if r.engine.Plan() != nil {
		r.advise(ctx, history, options)
	}
	switch {
	case errors.Is(err, engine.ErrRefused):
		return r.refusal(options)
	case err != nil:
		return err
	case r.DryRun:
		return r.engine.ForeseeHooks(ctx)
	}
	return r.finish(ctx)
}
