package uninstall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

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
	r.gcWait, r.patience.budget, r.check = options.GCWait, options.GCWait, history.Check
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
	if err := u.awaitCustomKinds(ctx); err != nil {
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

// blip is how long a custom kind may fail to list before the uninstall carries on without it.
const blip = 5 * time.Second

// awaitCustomKinds rides out an operator's restart, which takes its conversion webhook down for a
// moment. Carrying on would remove the operator from under custom resources that were never seen.
func (u *uninstaller) awaitCustomKinds(ctx context.Context) error {
	for pace, end := newPace(), time.Now().Add(blip); time.Now().Before(end); {
		failing := u.unread()
		maps.DeleteFunc(failing, func(scope plan.Scope, _ sets.Empty) bool {
			err := u.view.Failures[scope]
			return !plan.Custom(scope.Kind) || err == nil || cluster.Forbidden(err)
		})
		if failing.Len() == 0 {
			break
		}
		u.waiting("waiting for the release's custom resources to be readable")
		if err := errors.Join(cluster.Sleep(ctx, pace.next(failing.Len())), u.look(ctx, failing)); err != nil {
			return err
		}
	}
	return nil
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
