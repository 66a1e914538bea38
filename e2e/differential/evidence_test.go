package differential

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// evidence is all that the oracle goes by. A pointer is nil where the draw has no such part.
type evidence struct {
	*twin
	plain *plainRun
	// blindDryRun goes without the draw's hidden read. The watcher has neither dry run.
	dryRun, blindDryRun, real tidyRun
	// atExit is the twin just after tidy's exit, and after is the twin once the cluster's controllers have caught up.
	before, atExit, after snapshot
	// intruded is what strangers created during the run.
	intruded snapshot
	// leftForLater is what a second run finds. It has the default --cascade, whatever the first had.
	leftForLater snapshot
	cut          *cutRun
	hints        *pastedHints
	rollback     *rolledBack
	pruned       *pruned
	// saidTidied is whether that was the Event for a watcher's report that is not clean.
	saidTidied bool
	// renderedJobs counts the manifest's Jobs that passed the post-renderer.
	renderedJobs     int
	plainJobsWithTTL []*object
}

func (e *evidence) String() string {
	plain := "not run"
	if e.plain != nil {
		plain = e.plain.String()
	}
	later := ""
	if e.hints != nil {
		later = e.hints.output
	}
	if e.pruned != nil {
		later += fmt.Sprintf("the prune: %s\n%s", e.pruned.real, e.pruned.real.listing())
	}
	return fmt.Sprintf("%sstrangers:\n  %s\nplain Helm: %s\ntidy's dry run: %s\nwithout the hidden read: %s\n%stidy: %s\n%s%s", e.draw,
		strings.Join(e.strangersCreated, "\n  "), plain, e.dryRun, e.blindDryRun, e.blindDryRun.listing(), e.real, e.real.listing(), later)
}

// gather has tidy remove the release. A user then asks for all that was kept, undoes the uninstall, or pastes the hints.
func (e *evidence) gather(ctx context.Context) (err error) {
	remove := e.uninstallWithCommand
	if e.watcher != nil {
		remove = e.finishWithWatcher
	}
	if err := remove(ctx); err != nil {
		return err
	}
	if e.atExit, err = e.snapshot(ctx); err != nil {
		return err
	}
	if e.after = e.atExit; deletionsOwed(e.collector)(e.after) != "" {
		if e.after, err = e.settle(ctx, deletionsOwed(e.collector)); err != nil {
			return err
		}
	}
	if e.decidesLater() {
		return e.deleteAllLater(ctx)
	}
	if e.canRollBack() {
		return e.rollBack(ctx)
	}
	return e.runHints(ctx)
}

func (e *evidence) lookBefore(ctx context.Context) (err error) {
	if e.before, err = e.settle(ctx, creationsOwed, deletionsOwed(e.collector)); err != nil {
		return err
	}
	return e.findPlainJobsWithTTL(ctx)
}

func (e *evidence) uninstallWithCommand(ctx context.Context) error {
	if err := e.lookBefore(ctx); err != nil {
		return err
	}
	err := together(
		func() (err error) { e.dryRun, err = e.runThrough(ctx, nil, patience, "--dry-run"); return err },
		func() (err error) { e.blindDryRun, err = e.runBlind(ctx, true); return err },
	)
	switch {
	case err != nil:
	case e.hiddenInRealRun:
		e.real, err = e.runBlind(ctx, false)
	case e.attempt != nil:
		e.real, err = e.runAfterAttempt(ctx)
	case len(e.intruders) > 0:
		i := &intrusion{evidence: e, waiting: slices.Clone(e.intruders)}
		e.real, err = e.runToItsEnd(ctx, i.rule(ctx))
		err = errors.Join(err, i.err)
	default:
		e.real, err = e.runToItsEnd(ctx, nil)
	}
	return err
}

// runThrough runs the command once, as a new user whose requests pass the rule.
func (w *twin) runThrough(ctx context.Context, rule faultproxy.Rule, timeout time.Duration, more ...string) (tidyRun, error) {
	u, err := w.newUser(rule)
	defer u.stop()
	if err != nil {
		return tidyRun{}, err
	}
	return w.runTidy(ctx, u, timeout, more...)
}

// blindTimeout is short because tidy may wait all of it out for a read that fails. It does not wait for one that is forbidden.
const blindTimeout = 20 * time.Second

func (e *evidence) runBlind(ctx context.Context, dryRun bool) (run tidyRun, err error) {
	b, timeout := e.newBlindfold(dryRun), blindTimeout
	if b.answer == faultproxy.Forbid && (dryRun || len(e.obstacles()) == 0) {
		timeout = patience
	}
	if dryRun {
		run, err = e.runThrough(ctx, b.rule, timeout, "--dry-run")
	} else if run, err = e.runThrough(ctx, b.rule, timeout); err == nil && run.timedOut && !b.used.Load() {
		run, err = e.resume(ctx, b.rule, run.writes) // the machine is busy, or there is an obstacle
	}
	run.missedRead = b.used.Load()
	return run, err
}

func (e *evidence) runAfterAttempt(ctx context.Context) (tidyRun, error) {
	run, err := e.runAttempt(ctx, e.firstTimeout())
	switch {
	case err != nil:
		return run, err
	case e.cut != nil:
		return e.resume(ctx, nil, e.cut.writes)
	case run.timedOut && !e.stoppedAtObstacle(run):
		return e.resume(ctx, nil, run.writes)
	}
	return run, nil
}

// resume runs the command again after a run that sent those writes.
func (e *evidence) resume(ctx context.Context, rule faultproxy.Rule, earlier []lab.Request) (tidyRun, error) {
	run, err := e.runToItsEnd(ctx, rule)
	run.resumed, run.writes = true, slices.Concat(earlier, run.writes)
	return run, err
}

// firstTimeout gives tidy all the time that it may need, unless something is bound to hold it up until its timeout.
func (e *evidence) firstTimeout() time.Duration {
	if len(e.obstacles()) > 0 {
		return 8 * time.Second
	}
	return patience
}

// runToItsEnd follows a short run with longer ones, as a user would, because on a busy machine a short one can end before
// tidy gets as far as the obstacle.
func (e *evidence) runToItsEnd(ctx context.Context, rule faultproxy.Rule) (run tidyRun, err error) {
	u, err := e.newUser(rule)
	defer u.stop()
	for timeout, again := e.firstTimeout(), false; err == nil; timeout, again = min(3*timeout, patience), true {
		run, err = e.runTidy(ctx, u, timeout)
		if run.resumed = again; !run.timedOut || e.stoppedAtObstacle(run) || (again && timeout == patience) {
			break
		}
	}
	return run, err
}

// obstacles returns the objects whose deletion could never finish: those with the stuck finalizer, and those whose
// dependents are to be orphaned while the collector, which alone can do that, is off. Tidy also leaves it to the collector
// to delete a dependent that has a keep policy.
func (e *evidence) obstacles() []*object {
	return e.before.filter(func(o *object) bool {
		orphans := e.flags.cascade == orphan || (o.hasFinalizer(metav1.FinalizerOrphanDependents) && len(e.before.dependentsOf(o)) > 0)
		return o.hasFinalizer(stuckFinalizer) || ((orphans || (e.origin(o).mark == markedKeep && len(o.owners) > 0)) && !e.collector)
	})
}

// stoppedAtObstacle reports whether the run exited 2 and blamed an obstacle, for the right reason.
func (e *evidence) stoppedAtObstacle(run tidyRun) bool {
	obstacles := e.obstacles()
	cannotOrphan := e.flags.cascade == orphan && !e.collector // which also stops the hooks that the run has created
	return run.code == 2 && slices.ContainsFunc(run.report.Objects, func(entry scene.Entry) bool {
		return entry.Outcome == remaining && (entry.Reason == "finalizer" || entry.Reason == "no-collector") &&
			(slices.Contains(obstacles, e.before[entry.UID]) || (cannotOrphan && entry.Reason == "no-collector"))
	})
}
