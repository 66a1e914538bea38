package uninstall

import (
	"context"
	"fmt"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// Run uninstalls the releases in turn. It stops early only at one that is left running, because a
// later one may be the operator that it needs.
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
	var queue []string
	for _, name := range releases {
		if !slices.Contains(queue, name) {
			queue = append(queue, name)
		}
	}
	for i, name := range queue {
		part, running := c.uninstall(ctx, name, options)
		report.merge(part)
		if options.DryRun {
			c.pretend(name, part)
		}
		if skipped := queue[i+1:]; len(skipped) > 0 && (running || ctx.Err() != nil) {
			for _, later := range skipped {
				why := fmt.Sprintf("not attempted, because release %q did not go and may need it", name)
				report.Releases = append(report.Releases, Release{Name: later, Namespace: c.Namespace, Error: why})
			}
			if report.ExitCode() == ExitClean {
				report.fail(errInterrupted)
			}
			break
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
