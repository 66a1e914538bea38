package uninstall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/release"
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

// uninstall also returns whether the release's workloads are still as they were.
func (c *connection) uninstall(ctx context.Context, name string, options Options) (report *Report, running bool) {
	ctx, cancel := withTimeout(ctx, options.Timeout)
	defer cancel()
	history, err := c.store.History(ctx, name)
	if errors.Is(err, release.ErrNotFound) {
		return c.uninstallWithoutRecord(ctx, name, options), false
	} else if err != nil {
		return newReport().of(plan.ReleaseID{Name: name, Namespace: c.Namespace}, err), true
	}
	u := newUninstaller(c, history, options)
	err = u.uninstall(ctx)
	return u.conclude(ctx, err), !u.dismantled && (err != nil || !options.DryRun)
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

// uninstaller takes one release that has a record through the steps.
type uninstaller struct {
	*run
	options    Options
	history    *release.History
	dismantled bool
}

func newUninstaller(c *connection, history *release.History, options Options) *uninstaller {
	resumedAsOrphan := Cascade(history.Journal.Cascade) == Orphan && history.Journal.Phase != release.PreDelete
	overruled := resumedAsOrphan && options.Cascade != Orphan
	if options.Cascade = cmp.Or(options.Cascade, Background); resumedAsOrphan {
		options.Cascade = Orphan
	}
	history.Journal.Cascade = string(options.Cascade)

	task := plan.Task{
		Release: history.Release, Orphan: options.Cascade == Orphan, KeepHistory: options.KeepHistory,
		DeleteCRDs: options.DeleteCRDs, DeleteNamespace: options.DeleteNamespace,
		DeleteWebhooks: options.DeleteWebhooks, AllowCollateral: options.AllowCollateral,
	}
	if history.Old() {
		task.Mode = plan.History
	}
	r := c.newRun(task, options.Common, releaseReach(c, history.Release))
	r.command, r.policy = c.uninstallCommand(history.Name, options), propagation[options.Cascade]
	r.gcWait, r.patience, r.check = options.GCWait, options.GCWait, history.Check
	for uid := range history.Journal.Traced {
		r.view.Traced[uid] = plan.Trace{Journaled: true}
	}
	r.gaps = history.Gaps
	if overruled {
		r.report.warn(fmt.Sprintf("The uninstall of %q began with --cascade orphan, and goes on that way.", history.Name))
	}
	return &uninstaller{run: r, options: options, history: history}
}

func (u *uninstaller) uninstall(ctx context.Context) error {
	if err := u.others.Refresh(ctx); err != nil {
		return err
	}
	if err := u.survey(ctx); err != nil {
		return err
	}
	u.advise()
	if err := u.refusal(); err != nil {
		return err
	}
	if u.DryRun {
		return u.foreseeHooks(ctx)
	}
	if u.task.Mode == plan.Uninstall {
		if err := u.dismantle(ctx); err != nil {
			return err
		}
	}
	u.begun, u.dismantled = true, true
	if err := u.converge(ctx, plan.Hooks); err != nil {
		return err
	}
	if len(u.plan.Pending(plan.Containers)) > 0 {
		if err := u.converge(ctx, plan.Containers); err != nil {
			return err
		}
	}
	return u.finish(ctx)
}

// dismantle is Helm's part: the hooks, and the deletes of what the release lists.
func (u *uninstaller) dismantle(ctx context.Context) error {
	journal := &u.history.Journal
	if u.hooksDue(release.PreDelete) {
		if err := u.runHooks(ctx, release.PreDelete); err != nil {
			return err
		}
	}
	journal.Traced = journal.Traced.Union(u.plan.Untraceable())
	if journal.Phase == release.NotBegun || journal.Phase == release.PreDelete {
		if err := u.history.Enter(ctx, release.Deleting); err != nil {
			return err
		}
	}
	u.begun, u.journal = true, u.history.Trace
	u.announce("%s: deleting", u.history.Name)

	if _, err := u.act(ctx, plan.Admission); err != nil {
		return err
	}
	for _, stage := range []plan.Stage{plan.CustomResources, plan.Occupied} {
		if err := u.drive(ctx, stage, u.operatorSpent); err != nil {
			return err
		}
	}
	u.dismantled = true
	if _, err := u.act(ctx, plan.Rest); err != nil {
		return err
	}
	if u.hooksDue(release.PostDelete) {
		if err := u.drive(ctx, plan.Rest, u.idle); err != nil {
			return err
		}
		if err := u.runHooks(ctx, release.PostDelete); err != nil {
			return err
		}
	}
	if journal.Phase == release.Converging {
		return nil
	}
	return u.history.Enter(ctx, release.Converging)
}

// operatorSpent reports whether nothing is left that the release's operator may be needed for.
func (u *uninstaller) operatorSpent(stage plan.Stage) bool {
	return !slices.ContainsFunc(u.plan.Pending(stage), func(v *plan.Verdict) bool { return v.Stage != plan.Admission })
}

// finish gives up the record, which is the only way back in, once nothing can need it.
func (u *uninstaller) finish(ctx context.Context) error {
	if u.blocked() || len(u.unread()) > 0 {
		return nil
	}
	if u.options.KeepHistory {
		if u.task.Mode == plan.History {
			return nil
		}
		return u.history.Close(ctx, u.options.Description)
	}
	if err := u.history.Purge(ctx); err != nil {
		return err
	}
	u.journal, u.spent = nil, true
	return u.drive(ctx, plan.Home, u.gone)
}
