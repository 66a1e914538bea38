package uninstall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/cli"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// queued is a release that is waiting for its turn.
type queued struct {
	name    string
	history *release.History // nil if err is set
	err     error
	// usesChart is true if --chart is this release's chart.
	usesChart bool
	// finalized are its live objects that have a controller's finalizer.
	finalized []plan.Ref
}

// queue reads the releases' records, and puts each release before those that it needs. It changes nothing.
func (c *connection) queue(ctx context.Context, names []string, options Options) ([]*queued, error) {
	ctx, cancel := withTimeout(ctx, options.Timeout)
	defer cancel()
	var queue []*queued
	for _, name := range names {
		if !slices.ContainsFunc(queue, func(q *queued) bool { return q.name == name }) {
			q := &queued{name: name}
			q.history, q.err = c.readHistory(ctx, name)
			queue = append(queue, q)
		}
	}
	if options.Chart != "" {
		if err := c.matchChart(queue, options); err != nil {
			return nil, fmt.Errorf("--chart %s: %w; nothing was changed", plan.Quote(options.Chart), err)
		}
	}
	if len(queue) > 1 {
		c.findFinalized(ctx, queue)
	}
	needs := map[[2]*queued]plan.Need{}
	return plan.Order(queue, func(q, other *queued) plan.Need {
		need, known := needs[[2]*queued{q, other}]
		if !known {
			need = c.need(q, other)
			needs[[2]*queued{q, other}] = need
		}
		return need
	}), nil
}

func (c *connection) need(q, other *queued) plan.Need {
	if q.history == nil || other.history == nil {
		return plan.NoNeed
	}
	return q.history.NeedFor(other.history.Inventory, c.client.Types(), q.finalized)
}

// mayNeed also covers a release whose record could not be read, which may need any other.
func (c *connection) mayNeed(q, other *queued) bool {
	return (q.err != nil && !errors.Is(q.err, release.ErrNotFound)) || c.need(q, other) != plan.NoNeed
}

// findFinalized lists the releases' objects, if one of the releases has the rights of an operator. If a
// listing fails, any of its objects may have a finalizer.
func (c *connection) findFinalized(ctx context.Context, queue []*queued) {
	if !slices.ContainsFunc(queue, func(q *queued) bool { return q.history != nil && q.history.MayOperate() }) {
		return
	}
	named, scopes := sets.New[plan.Ref](), sets.New[plan.Scope]()
	for _, q := range queue {
		if q.history != nil {
			named = named.Union(q.history.Refs())
		}
	}
	for ref := range named {
		scopes.Insert(ref.Scope())
	}
	view := cluster.NewView(c.client, named)
	_ = view.Look(ctx, scopes) // what it has not read is not Complete
	finalized := sets.New[plan.Ref]()
	for _, o := range view.Objects {
		if o.AwaitsController() {
			finalized.Insert(o.Ref)
		}
	}
	for _, q := range queue {
		if q.history != nil {
			q.finalized = slices.DeleteFunc(q.history.Refs().UnsortedList(), func(ref plan.Ref) bool {
				return !finalized.Has(ref) && (view.Complete(ref.Scope()) || view.ByName.Has(ref.Scope()))
			})
		}
	}
}

// matchChart gives the chart to the releases that are of it. It must be the chart of at least one that has a record.
func (c *connection) matchChart(queue []*queued, options Options) error {
	var mismatch error
	for _, q := range queue {
		if q.history == nil {
			continue
		}
		err := q.history.UseChart(c.chartSource(options))
		if q.usesChart = err == nil; errors.Is(err, release.ErrOtherChart) {
			mismatch = cmp.Or(mismatch, err)
		} else if err != nil {
			return err
		}
	}
	if slices.ContainsFunc(queue, func(q *queued) bool { return q.usesChart }) {
		return nil
	}
	return mismatch
}

func (c *connection) chartSource(options Options) release.ChartSource {
	settings := cli.New()
	settings.RepositoryConfig = cmp.Or(c.RepositoryConfig, settings.RepositoryConfig)
	settings.RepositoryCache = cmp.Or(c.RepositoryCache, settings.RepositoryCache)
	settings.RegistryConfig = cmp.Or(c.RegistryConfig, settings.RegistryConfig)
	return release.ChartSource{Ref: options.Chart, PlainHTTP: options.PlainHTTP, Settings: settings}
}
