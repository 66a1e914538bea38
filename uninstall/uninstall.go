package uninstall

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/report"
)

// Run uninstalls the releases, each named NAME or NAMESPACE/NAME, or, with no names, those that the options choose. Each goes before those that it
// needs, such as its operator's, and the others go at the same time. A release that does not go holds back only those.
func Run(ctx context.Context, target Target, options Options, releases ...string) *Report {
	draft := report.New()
	draft.DryRun = options.DryRun
	return &draft.Fail(uninstallEach(ctx, target, options, releases, draft)).Close().Report
}

func uninstallEach(ctx context.Context, target Target, options Options, releases []string, draft *report.Draft) error {
	if err := options.validate(releases); err != nil {
		return err
	}
	c, err := connect(ctx, target)
	if err != nil {
		return err
	}
	queue, err := c.queue(ctx, releases, options, draft)
	if err != nil {
		return err
	}
	inRounds(ctx, queue, func(ctx context.Context, q *queued) {
		if q.draft = q.takeTurn(ctx, options); options.AllNamespaces || q.Namespace != c.Namespace {
			q.draft.InNamespace(q.Namespace)
		}
	})
	for _, q := range queue {
		draft.Merge(q.draft)
	}
	if slices.ContainsFunc(draft.Releases, func(r Release) bool { return r.Error != "" }) && draft.ExitCode() == ExitClean {
		return errInterrupted // nothing else leaves a release unattempted without a failure
	}
	return nil
}

// takeTurn uninstalls the release, unless something has spoken against that since it was queued.
func (q *queued) takeTurn(ctx context.Context, options Options) *report.Draft {
	notAttempted := func(why string) *report.Draft {
		q.stayed = true
		return &report.Draft{Report: Report{Releases: []Release{{Name: q.name, Namespace: q.Namespace, Error: "not attempted, because " + why}}}}
	}
	if i := slices.IndexFunc(q.neededBy, func(earlier *queued) bool { return earlier.stayed }); i >= 0 {
		why := fmt.Sprintf("release %q did not go and may need it", q.neededBy[i].name)
		if len(q.neededBy[i].draft.Skipped) > 0 {
			q.stayed = true
			return &report.Draft{Report: Report{Skipped: []Skipped{*q.skip(SkipChanged, why)}}}
		}
		return notAttempted(why)
	}
	if ctx.Err() != nil {
		return notAttempted("the run was interrupted")
	}
	ctx, cancel := withTimeout(ctx, options.Timeout)
	defer cancel()
	if options.chooses() && q.err == nil {
		if skipped := q.chooseAgain(ctx, options); skipped != nil {
			q.stayed = q.history != nil
			return &report.Draft{Report: Report{Skipped: []Skipped{*skipped}}}
		}
	}
	draft := q.uninstall(ctx, options)
	q.stayed = draft.ReleaseStays(options.DryRun)
	if options.DryRun {
		var planned []types.UID
		for _, o := range draft.Objects {
			if o.Outcome == Planned {
				planned = append(planned, o.UID)
			}
		}
		q.pretended.add(q.stored(), planned)
	}
	return draft
}
