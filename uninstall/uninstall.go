package uninstall

import (
	"context"
	"fmt"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// Run uninstalls the releases in turn, each before those that it needs, such as its operator's. A
// release that does not go holds back only those.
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
	queue, err := c.queue(ctx, releases, options)
	if err != nil {
		return report.fail(err).close()
	}
	var stayed []*queued
	for _, q := range queue {
		why := ""
		if i := slices.IndexFunc(stayed, func(earlier *queued) bool { return c.mayNeed(earlier, q) }); i >= 0 {
			why = fmt.Sprintf("not attempted, because release %q did not go and may need it", stayed[i].name)
		} else if ctx.Err() != nil && len(report.Releases) > 0 {
			why = "not attempted, because the run was interrupted"
		}
		if why != "" {
			report.Releases, stayed = append(report.Releases, Release{Name: q.name, Namespace: c.Namespace, Error: why}), append(stayed, q)
			if report.ExitCode() == ExitClean {
				report.fail(errInterrupted)
			}
			continue
		}
		part := c.uninstall(ctx, q, options)
		if report.merge(part); part.err != nil || part.has(Remaining) && !options.DryRun {
			stayed = append(stayed, q)
		}
		if options.DryRun {
			c.pretend(q.name, part)
		}
	}
	return report.close()
}

func (c *connection) pretend(name string, report *Report) {
	c.pretendReleases.Insert(name)
	for _, o := range report.Objects {
		if o.Outcome == Planned {
			c.pretendObjects.Insert(o.UID)
		}
	}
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
