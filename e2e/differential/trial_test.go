package differential

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// trial is one seed's pair of twins.
type trial struct {
	site        *site
	seed        seed
	collector   bool
	plain, tidy *twin
	buildErr    error
}

func newTrial(s *site, seed seed) *trial {
	return &trial{site: s, seed: seed, collector: newDraw(seed, "").collector}
}

// build starts afresh in other namespaces if plain Helm fails by chance while it makes the history.
func (tr *trial) build(t *testing.T) {
	for _, attempt := range []string{"", "b", "c"} {
		tr.plain = newTwin(tr.site, tr.seed, home(fmt.Sprintf("seed%d%s-helm", tr.seed, attempt)))
		tr.tidy = newTwin(tr.site, tr.seed, home(fmt.Sprintf("seed%d%s-tidy", tr.seed, attempt)))
		tr.buildErr = together(func() error { return tr.plain.build(t.Context()) }, func() error { return tr.tidy.build(t.Context()) })
		if tr.buildErr == nil {
			return
		}
		t.Logf("seed %d was not built: %v", tr.seed, tr.buildErr)
	}
}

func together(first, second func() error) error {
	done := make(chan error)
	go func() { done <- first() }()
	return errors.Join(second(), <-done)
}

// judge uninstalls both twins, and fails the test with every rule that tidy broke.
func (tr *trial) judge(t *testing.T) {
	e := &evidence{twin: tr.tidy}
	err := tr.buildErr
	if err == nil {
		err = together(
			func() (err error) { e.plain, err = tr.plain.uninstallWithHelm(t.Context()); return err },
			func() error { return e.uninstallWithTidy(t.Context()) },
		)
	}
	if err != nil {
		t.Fatalf("seed %d could not be run: %v\n\n%s", tr.seed, err, tr.tidy.draw)
	}
	violations := e.violations()
	if len(violations) == 0 {
		t.Logf("seed %d: plain Helm: exit %d; %d objects; tidy: %s", tr.seed, e.plain.code, len(e.before), e.real)
		return
	}
	var broken strings.Builder
	for _, v := range violations {
		fmt.Fprintf(&broken, "seed %d: %s\n", tr.seed, v)
	}
	t.Errorf("\n%s\n%s\nTo run it again: TIDY_FIRST_DRAW=%d TIDY_DRAWS=1 scripts/test ./e2e/differential", &broken, e, tr.seed)
}

// evidence is all that the oracle goes by.
type evidence struct {
	*twin
	plain        plainRun
	dryRun, real tidyRun
	// atExit is the twin just after tidy's exit, and after is the twin once the cluster's controllers have caught up.
	before, atExit, after snapshot
}

func (e *evidence) String() string {
	return fmt.Sprintf("%sstrangers:\n  %s\nplain Helm: %s\ntidy's dry run: %s\ntidy: %s\n%s", e.draw,
		strings.Join(e.strangersCreated, "\n  "), e.plain.exit, e.dryRun, e.real, e.real.listing())
}

// plainRun is what plain Helm did to its twin.
type plainRun struct {
	exit
	home home
	// survivors are the objects that were there before and still are.
	survivors []*object
}

func (w *twin) uninstallWithHelm(ctx context.Context) (plainRun, error) {
	before, err := w.settle(ctx, creationsOwed, deletionsOwed(w.collector))
	if err != nil {
		return plainRun{}, err
	}
	result, err := w.admin.run(ctx, append([]string{"uninstall", releaseName, helmTimeout}, w.flags.forHelm()...)...)
	if err != nil {
		return plainRun{}, err
	}
	after, err := w.settle(ctx, deletionsOwed(w.collector))
	return plainRun{exit: result, home: w.home, survivors: before.filter(func(o *object) bool { return !after.lost(o) })}, err
}

// spared reports whether plain Helm left the counterpart of an object of the other twin.
func (p plainRun) spared(name ref, in home) bool {
	translate := strings.NewReplacer(string(in), string(p.home)).Replace
	counterpart := ref{name.kind, translate(name.namespace), translate(name.name)}
	return slices.ContainsFunc(p.survivors, func(o *object) bool { return o.ref == counterpart })
}

// tidyRun is what tidy said and sent.
type tidyRun struct {
	exit
	report scene.Report
	writes []lab.Request
	// resumed is true if earlier runs had timed out. The writes are those of all, and the report is the last one's.
	resumed bool
}

const (
	planned   scene.Outcome = "planned"
	removed   scene.Outcome = "removed"
	kept      scene.Outcome = "kept"
	remaining scene.Outcome = "remaining"
)

func (r tidyRun) String() string {
	text := fmt.Sprintf("exit %d after %d writes", r.code, len(r.writes))
	if r.resumed {
		text += " (resumed after a timeout)"
	}
	return strings.TrimSpace(text + " " + r.report.Error)
}

func (r tidyRun) listing() string {
	var text strings.Builder
	for _, entry := range r.report.Objects {
		fmt.Fprintf(&text, "  %-9s %s (%s) %s\n", entry.Outcome, entry.Ref(), entry.Reason, entry.Detail)
	}
	return text.String()
}

func (e *evidence) uninstallWithTidy(ctx context.Context) (err error) {
	if e.before, err = e.settle(ctx, creationsOwed, deletionsOwed(e.collector)); err != nil {
		return err
	}
	dryRunUser, err := e.site.newUser(e.helm, e.home)
	if err != nil {
		return err
	}
	realUser, err := e.site.newUser(e.helm, e.home)
	if err != nil {
		return err
	}
	mark, err := e.site.cluster.AuditMark()
	if err != nil {
		return err
	}
	if e.dryRun, err = e.runTidy(ctx, dryRunUser, patience, "--dry-run"); err != nil {
		return err
	}
	if e.real, err = e.runTidyToItsEnd(ctx, realUser); err != nil {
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
	if e.dryRun.writes, err = e.writesBy(dryRunUser, mark); err != nil {
		return err
	}
	e.real.writes, err = e.writesBy(realUser, mark)
	return err
}

// runTidyToItsEnd gives tidy all the time that it may need, unless something is bound to hold it up until its timeout.
// Then a short one is quicker, but on a busy machine it can end before tidy gets that far. So longer runs follow, as a
// user's would.
func (e *evidence) runTidyToItsEnd(ctx context.Context, u user) (run tidyRun, err error) {
	if len(e.obstacles()) == 0 {
		return e.runTidy(ctx, u, time.Minute)
	}
	for i, timeout := range []time.Duration{8 * time.Second, 20 * time.Second, time.Minute} {
		start := time.Now()
		if run, err = e.runTidy(ctx, u, timeout); err != nil {
			return run, err
		}
		run.resumed = i > 0
		if run.code == 0 || time.Since(start) < timeout || e.stoppedAtObstacle(run) {
			break
		}
	}
	return run, nil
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
	return run.code == 2 && slices.ContainsFunc(run.report.Objects, func(entry scene.Entry) bool {
		return entry.Outcome == remaining && (entry.Reason == "finalizer" || entry.Reason == "no-collector") &&
			slices.Contains(obstacles, e.before[entry.UID])
	})
}

func (w *twin) runTidy(ctx context.Context, u user, timeout time.Duration, more ...string) (tidyRun, error) {
	args := []string{"tidy", "uninstall", releaseName, "--output=json", "--timeout=" + timeout.String()}
	if w.flags.giveChart {
		args = append(args, "--chart="+w.chartPath(map[chartVersion]string{firstVersion: "first", secondVersion: "second"}[w.history.latestVersion()]))
	}
	result, err := u.run(ctx, slices.Concat(args, w.flags.forTidy(), more)...)
	if err != nil {
		return tidyRun{}, err
	}
	run := tidyRun{exit: result}
	if err := json.Unmarshal([]byte(result.stdout), &run.report); err != nil {
		return run, fmt.Errorf("tidy printed no report: %w: %s", err, result)
	}
	return run, nil
}

func (w *twin) writesBy(u user, since lab.AuditMark) ([]lab.Request, error) {
	requests, err := w.site.cluster.RequestsBy(u.account, since)
	if err == nil && len(requests) == 0 {
		return nil, errors.New("the audit log has none of tidy's requests")
	}
	return slices.DeleteFunc(requests, func(r lab.Request) bool { return !r.Writes() }), err
}
