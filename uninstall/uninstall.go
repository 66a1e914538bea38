package uninstall

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// Run uninstalls the named releases or, with no names, those that the options choose. Each goes before those that it
// needs, such as its operator's, and the others go at the same time. A release that does not go holds back only those.
func Run(ctx context.Context, target Target, options Options, releases ...string) *Report {
	report := newReport()
	report.DryRun = options.DryRun
	if err := options.validate(releases); err != nil {
		return report.fail(err).close()
	}
	c, err := connect(ctx, target)
	if err != nil {
		return report.fail(err).close()
	}
	queue, err := c.queue(ctx, releases, options, report)
	if err != nil {
		return report.fail(err).close()
	}
	if len(queue) > 1 {
		c.client.ShareReads(sharingWindow)
	}
	slots := make(chan struct{}, releasesAtOnce)
	for _, q := range queue {
		go func() {
			defer close(q.ended)
			for _, earlier := range q.after {
				<-earlier.ended
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			q.report = q.takeTurn(ctx, options)
		}()
	}
	for _, q := range queue {
		<-q.ended
		report.merge(q.report)
	}
	if slices.ContainsFunc(report.Releases, func(r Release) bool { return r.Error != "" }) && report.ExitCode() == ExitClean {
		report.fail(errInterrupted) // nothing else leaves a release unattempted without a failure
	}
	return report.close()
}

const (
	releasesAtOnce = 20
	// sharingWindow is how long a listing waits for other releases that need it too.
	sharingWindow = 15 * time.Millisecond
)

// takeTurn uninstalls the release, unless something has spoken against that since it was queued.
func (q *queued) takeTurn(ctx context.Context, options Options) *Report {
	notAttempted := func(why string) *Report {
		q.stayed = true
		return &Report{Releases: []Release{{Name: q.name, Namespace: q.Namespace, Error: "not attempted, because " + why}}}
	}
	if i := slices.IndexFunc(q.neededBy, func(earlier *queued) bool { return earlier.stayed }); i >= 0 {
		why := fmt.Sprintf("release %q did not go and may need it", q.neededBy[i].name)
		if len(q.neededBy[i].report.Skipped) > 0 {
			q.stayed = true
			return &Report{Skipped: []Skipped{*q.skip(SkipChanged, why)}}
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
			return &Report{Skipped: []Skipped{*skipped}}
		}
	}
	report := q.uninstall(ctx, options)
	q.stayed = report.err != nil || report.halted || ((report.has(Remaining) || report.blind) && !options.DryRun)
	if options.DryRun {
		var planned []types.UID
		for _, o := range report.Objects {
			if o.Outcome == Planned {
				planned = append(planned, o.UID)
			}
		}
		q.pretended.add(q.stored(), planned)
	}
	if options.AllNamespaces && report.err != nil {
		report.err = fmt.Errorf("namespace %s: %w", q.Namespace, report.err)
	}
	return report
}

// of closes the report as that of one release.
func (r *Report) of(id plan.ReleaseID, err error) *Report {
	result := Release{Name: id.Name, Namespace: id.Namespace}
	if err != nil {
		result.Error = err.Error()
		r.fail(fmt.Errorf("release %q: %w", id.Name, err))
	}
	result.Clean = r.close().Clean
	r.Releases = []Release{result}
	return r
}
