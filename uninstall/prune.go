package uninstall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/release"
	"github.com/helm-tidy/helm-tidy/internal/report"
)

// PruneOptions are the flags of `helm tidy prune`. Common.DeleteAbandoned has no meaning here.
type PruneOptions struct {
	Common
	// All and Selector choose the releases, in place of names.
	All      bool
	Selector string
	MinAge   time.Duration
	GCWait   time.Duration
}

// choice returns the options by which an uninstall would choose the same releases.
func (o PruneOptions) choice() Options {
	return Options{Common: o.Common, All: o.All, Selector: o.Selector, GCWait: o.GCWait}
}

// Prune removes what installed releases have shed: what failed upgrades have left, the finished hooks of earlier revisions
// and, with DeleteData, the claims of StatefulSets that were scaled down. It writes no record, and runs no hook.
func Prune(ctx context.Context, target Target, options PruneOptions, releases ...string) *Report {
	draft := report.New()
	draft.DryRun = options.DryRun
	return &draft.Fail(pruneEach(ctx, target, options, releases, draft)).Close().Report
}

func pruneEach(ctx context.Context, target Target, options PruneOptions, releases []string, draft *report.Draft) error {
	if len(releases) > 0 && options.choice().chooses() {
		return errors.New("give the names of releases, or choose them with --all or -l, but not both")
	}
	if err := errors.Join(options.choice().validate(releases), notNegative("--min-age", options.MinAge)); err != nil {
		return err
	}
	c, err := connect(ctx, target)
	if err != nil {
		return err
	}
	queue, err := c.queueForPrune(ctx, releases, options, draft)
	if err != nil {
		return err
	}
	inRounds(ctx, queue, func(ctx context.Context, q *queued) { q.draft = q.prune(ctx, options) })
	for _, q := range queue {
		draft.Merge(q.draft)
	}
	return nil
}

// queueForPrune refuses the whole call if a named release cannot be pruned. A choice passes over such a release.
func (c *connection) queueForPrune(ctx context.Context, names []string, options PruneOptions, draft *report.Draft) (queue []*queued, err error) {
	ctx, cancel := withTimeout(ctx, options.Timeout)
	defer cancel()
	if choice := options.choice(); choice.chooses() {
		draft.Choice = c.describeChoice(choice)
		queue, err = c.withLabels(ctx, choice)
		return slices.DeleteFunc(queue, func(q *queued) bool {
			if q.history != nil && q.history.Busy() != "" {
				draft.Skipped = append(draft.Skipped, *q.skip(SkipBusy, "it is "+q.history.Busy()))
			}
			return errors.Is(q.err, release.ErrNotFound) || (q.history != nil && q.whyNotPruned() != nil)
		}), err
	}
	queue = c.named(ctx, names)
	for _, q := range queue {
		if why := q.whyNotPruned(); why != nil {
			err = errors.Join(err, fmt.Errorf("release %q in %s: %w", q.name, q.Namespace, why))
		}
	}
	return queue, err
}

func (q *queued) whyNotPruned() error {
	switch {
	case errors.Is(q.err, release.ErrNotFound):
		return fmt.Errorf("not found; nothing was changed. For what an uninstalled release has left, run: %s", q.tidy("sweep "+q.name, false))
	case q.err != nil:
		return q.err
	case q.history.Uninstalled():
		return fmt.Errorf("it is uninstalled; nothing was changed. For what it has left, run: %s", q.tidy("uninstall "+q.name, false).With("--keep-history"))
	case q.history.Busy() != "":
		return fmt.Errorf("it is %s, so what it needs cannot be told; nothing was changed. Run again when that has ended", q.history.Busy())
	}
	return nil
}

func (q *queued) prune(ctx context.Context, options PruneOptions) *report.Draft {
	ctx, cancel := withTimeout(ctx, options.Timeout)
	defer cancel()
	if q.err != nil {
		return report.New().Of(q.stored(), q.err)
	}
	listed, err := q.history.ForPrune()
	if err != nil {
		return report.New().Of(q.stored(), err)
	}
	options.DeleteAbandoned = false
	r := q.newRun(engine.Config{
		Task:  plan.Task{Mode: rule.Prune, Release: listed, Options: facts.Options{MinAge: options.MinAge}},
		Reach: engine.ReleaseReach(listed, q.client.Types()), Record: engine.Record{Check: q.history.Check},
		Others: q.store.Others(sets.New(q.stored())), CollectorWait: options.GCWait,
	}, options.Common, q.pruneCommand(q.name, options))
	r.rerunTakesFlags = true
	if err = r.survey(ctx); err == nil && len(r.engine.Plan().Pending(plan.Containers)) > 0 {
		r.adviseOfConsequences(ctx)
		if !options.DryRun {
			err = r.finish(ctx)
		}
	}
	return r.conclude(ctx, err)
}
