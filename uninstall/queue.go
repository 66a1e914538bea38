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
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/release"
	"github.com/helm-tidy/helm-tidy/internal/report"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// queued is a release that is waiting for its turn.
type queued struct {
	*connection // in the namespace of its records
	name        string
	history     *release.History // nil if err is set
	err         error
	// usesChart is true if --chart is this release's chart.
	usesChart bool
	// finalized are its live objects that have a controller's finalizer.
	finalized []kube.Ref

	// after are the releases that must have ended before its turn. It is held back if one of neededBy has stayed.
	after, neededBy []*queued
	// The others may read these once it has ended.
	ended  bool
	draft  *report.Draft
	stayed bool
}

func (c *connection) newQueued(namespace, name string) *queued {
	return &queued{connection: c.in(namespace), name: name}
}

// stored names the release by the namespace of its records.
func (q *queued) stored() kube.ReleaseID { return kube.ReleaseID{Name: q.name, Namespace: q.Namespace} }

// queue reads the releases' records, and puts each release before those that it needs. It changes nothing.
func (c *connection) queue(ctx context.Context, names []string, options Options, draft *report.Draft) (queue []*queued, err error) {
	ctx, cancel := withTimeout(ctx, options.Timeout)
	defer cancel()
	if options.chooses() {
		queue, err = c.choose(ctx, options, draft)
	} else {
		queue, err = c.readNamed(ctx, names, options)
	}
	if err != nil {
		return nil, err
	}
	if options.Chart != "" {
		if err := c.matchChart(queue, options); err != nil {
			return nil, fmt.Errorf("--chart %s: %w; nothing was changed", hint.Quote(options.Chart), err)
		}
	}
	if len(queue) > 1 {
		c.findFinalized(ctx, queue)
	}
	return schedule(queue, options, c.client.KnownTypes()), nil
}

func (c *connection) readRecords(ctx context.Context, queue []*queued) {
	cluster.Each(c.client, queue, func(q *queued) struct{} {
		q.history, q.err = q.readHistory(ctx, q.name)
		return struct{}{}
	})
}

// named returns each of the releases once, with its records.
func (c *connection) named(ctx context.Context, names []string) (queue []*queued) {
	for _, name := range names {
		if id := place(name, c.Namespace); !slices.ContainsFunc(queue, func(q *queued) bool { return q.stored() == id }) {
			queue = append(queue, c.newQueued(id.Namespace, id.Name))
		}
	}
	c.readRecords(ctx, queue)
	return queue
}

// readNamed refuses the whole call if one of the releases is protected.
func (c *connection) readNamed(ctx context.Context, names []string, options Options) (queue []*queued, err error) {
	queue = c.named(ctx, names)
	for _, q := range queue {
		if q.history != nil && q.history.Labels().Protected && !options.AllowProtected {
			err = errors.Join(err, fmt.Errorf("release %q is protected by the label %s; nothing was changed. To uninstall it all the same, run: %s",
				q.name, track.Protect, q.uninstallCommand(q.name, options).With("--allow-protected")))
		}
	}
	return queue, err
}

// findFinalized lists the releases' objects, if one of the releases has the rights of an operator. If a
// listing fails, any of its objects may have a finalizer.
func (c *connection) findFinalized(ctx context.Context, queue []*queued) {
	if !slices.ContainsFunc(queue, func(q *queued) bool { return q.history != nil && q.history.MayOperate() }) {
		return
	}
	named, scopes := sets.New[kube.Ref](), sets.New[kube.Scope]()
	for _, q := range queue {
		if q.history != nil {
			named = named.Union(q.history.Refs())
		}
	}
	for ref := range named {
		scopes.Insert(ref.Scope())
	}
	view := cluster.NewView(c.client, named)
	_, _ = view.CheckServed(ctx), view.Look(ctx, scopes) // what it has not read is not Complete
	finalized := sets.New[kube.Ref]()
	for o := range view.Objects() {
		if o.AwaitsController() {
			finalized.Insert(o.Ref)
		}
	}
	for _, q := range queue {
		if q.history != nil {
			q.finalized = slices.DeleteFunc(q.history.Refs().UnsortedList(), func(ref kube.Ref) bool {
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
