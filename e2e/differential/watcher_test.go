package differential

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// This file is about the draws in which plain Helm uninstalls the release, and the watcher finishes.

// stateNamespace has the inventories of all of a site's watchers.
const stateNamespace = "watcher-state"

// watcher is what decides whether the watcher may delete data.
type watcher struct {
	namespaceLabelled, protected, underFlux bool
	// missesUninstall has it down while Helm runs.
	missesUninstall bool
}

// drawWatcher ends the history with an uninstall, and sets the flags under which the command would do the watcher's work.
func (d *draw) drawWatcher(r dice) {
	w := watcher{namespaceLabelled: r.chance(70), protected: r.chance(12), underFlux: r.chance(12), missesUninstall: r.chance(12)}
	last := pick(r, uninstall, uninstall, uninstall, uninstall, uninstallKeepHistory)
	d.watcher, d.history, d.chart.underFlux = &w, append(slices.Clone(d.history), step{operation: last}), w.underFlux
	d.flags = flags{cascade: background, keepHistory: last == uninstallKeepHistory}
	d.flags.deleteData = w.namespaceLabelled && !w.protected && !w.underFlux && !w.missesUninstall && !d.flags.keepHistory
}

// finishWithWatcher holds the watcher back from Helm's uninstall until the strangers have come, as its grace period
// would. So the snapshot before it acts is of a cluster at rest.
func (e *evidence) finishWithWatcher(ctx context.Context) error {
	var holding atomic.Bool
	log := &watcherLog{}
	released, blindfold := make(chan struct{}), e.newBlindfold(false)
	u, err := e.newUser(func(r *faultproxy.Request) faultproxy.Fault {
		defer log.noteActivity()
		followsRecords := strings.Contains(r.URL.Path, string(e.home)+"/secrets") || strings.Contains(r.URL.Path, stateNamespace)
		if !holding.Load() || followsRecords || r.URL.Query().Has("watch") {
			return faultproxy.None
		}
		select {
		case <-released:
		case <-r.Context().Done():
			return faultproxy.DropRequest
		}
		if e.hiddenInRealRun {
			return blindfold.rule(r)
		}
		return faultproxy.None
	})
	defer u.stop()
	if err != nil {
		return err
	}
	if err := e.labelForWatcher(ctx); err != nil {
		return err
	}
	process, err := e.startWatcher(u, log)
	if err != nil {
		return err
	}
	defer process.Kill()
	if err := e.awaitInventory(ctx, process, log); err != nil {
		return err
	}
	if e.watcher.missesUninstall {
		process.Kill()
	}
	holding.Store(true)
	if err := e.finishBuilding(ctx); err != nil {
		return err
	}
	if err := e.lookBefore(ctx); err != nil {
		return err
	}
	close(released)
	if e.watcher.missesUninstall {
		if process, err = e.startWatcher(u, log); err != nil {
			return err
		}
		defer process.Kill()
	}
	log.noteActivity()
	if err := e.awaitReport(ctx, log); err != nil {
		return err
	}
	process.Kill()
	e.real.missedRead = blindfold.used.Load()
	e.real.writes, err = e.writesBy(u)
	return err
}

func (w *twin) labelForWatcher(ctx context.Context) error {
	if w.watcher.namespaceLabelled {
		if err := w.patchMetadata(ctx, ref{kind: namespace, name: string(w.home)}, metav1.ObjectMeta{Labels: map[string]string{deleteDataLabel: "true"}}); err != nil {
			return err
		}
	}
	if !w.watcher.protected {
		return nil
	}
	latest := w.home.ref(secret, fmt.Sprint(recordPrefix(releaseName), w.history.revisions()))
	return w.patchMetadata(ctx, latest, metav1.ObjectMeta{Labels: map[string]string{protectLabel: "true"}})
}

func (w *twin) startWatcher(u user, log *watcherLog) (*lab.Process, error) {
	cmd := u.command(u.tidyPath(), "watch", "--output=json", "--grace=0s", "--state-namespace="+stateNamespace, "--trusted-namespaces="+string(w.home))
	cmd.Stdout, cmd.Stderr = log, log
	return lab.Start(cmd)
}

func (w *twin) awaitInventory(ctx context.Context, process *lab.Process, log *watcherLog) error {
	return until(ctx, func() (string, error) {
		if process.Exited() {
			return "", fmt.Errorf("the watcher has ended:\n%s", log)
		}
		stored, err := w.site.metadata.Resource(w.home.resource(configMap)).Namespace(stateNamespace).
			List(ctx, metav1.ListOptions{LabelSelector: inventoryLabel + "=" + string(w.home)})
		if err == nil && len(stored.Items) == 0 {
			return "the watcher's inventory", nil
		}
		return "", err
	})
}

// awaitReport takes the watcher's first report for the real run's, and gives it the exit code that the command would have.
func (e *evidence) awaitReport(ctx context.Context, log *watcherLog) error {
	giveUp := time.Now().Add(patience * 3 / 4)
	if e.hiddenInRealRun {
		giveUp = time.Now().Add(2 * blindTimeout) // it may try the read again for ever
	}
	var first *report
	err := until(ctx, func() (string, error) {
		var warned bool
		first, warned = log.read()
		if waits := warned || log.idleFor() > 10*time.Second; first != nil || (waits && e.watcherMayWait()) || time.Now().After(giveUp) {
			return "", nil
		}
		return "the watcher's report", nil
	})
	if err != nil || first == nil {
		e.real = tidyRun{exit: exit{code: 1}, silent: true, report: report{Report: scene.Report{Error: "the watcher gave no report:\n" + log.String()}}}
		return err
	}
	e.real = tidyRun{report: *first}
	switch {
	case first.Clean:
		return nil
	case first.Error != "":
		e.real.code = 1
	case len(first.Refs(remaining)) > 0:
		e.real.code = 2
	default:
		e.real.code = 3
	}
	return e.awaitEvent(ctx)
}

// awaitEvent notes whether the Event that follows a report is Tidied.
func (e *evidence) awaitEvent(ctx context.Context) error {
	return until(ctx, func() (string, error) {
		events, err := e.site.cluster.Client.CoreV1().Events(string(e.home)).List(ctx, metav1.ListOptions{})
		if err != nil {
			return "", err
		}
		for _, event := range events.Items {
			if strings.HasPrefix(event.Reason, "Tid") {
				e.saidTidied = event.Reason == "Tidied"
				return "", nil
			}
		}
		if e.hiddenInRealRun && strings.HasPrefix(e.real.report.Error, "stopped") {
			return "", nil // an attempt that an outage has stopped is logged, and has no Event
		}
		return "the watcher's Event", nil
	})
}

// watcherMayWait reports whether the watcher has grounds to say nothing: a name of the last manifest is taken, so the release
// may be alive; a read is hidden; or it starts up to find only kept history.
func (e *evidence) watcherMayWait() bool {
	return e.hiddenInRealRun || (e.watcher.missesUninstall && e.flags.keepHistory) || slices.ContainsFunc(e.before.sorted(), func(o *object) bool {
		source := e.chart.find(o.ref)
		return source != nil && source.role == inManifest && source.in(e.history.latestVersion()) && !source.keep && !o.terminating
	})
}

func (o *oracle) checkWatcher() {
	if o.real.silent && !o.watcherMayWait() {
		o.broke(watcherSilent, o.real.report.Error)
	}
	if o.saidTidied && !o.real.report.Clean {
		o.broke(falselyTidied, o.real.String())
	}
}

func isWatchersBookkeeping(write lab.Request) bool {
	return write.Object.Namespace == stateNamespace || (write.Verb == "create" && write.Object.Resource == "events")
}

// watcherLog collects the watcher's output, which is one JSON object to a line, and the time of its last request.
type watcherLog struct {
	mu         sync.Mutex
	text       bytes.Buffer
	lastActive time.Time
}

func (l *watcherLog) noteActivity() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastActive = time.Now()
}

func (l *watcherLog) idleFor() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Since(l.lastActive)
}

func (l *watcherLog) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(text)
}

func (l *watcherLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// read returns the first report, if there is one yet, and whether the watcher has warned of anything.
func (l *watcherLog) read() (first *report, warned bool) {
	for line := range strings.Lines(l.String()) {
		var entry struct {
			Level  string  `json:"level"`
			Report *report `json:"report"`
		}
		if json.Unmarshal([]byte(line), &entry) != nil {
			continue // it is still being written
		}
		if entry.Report != nil {
			return entry.Report, warned
		}
		warned = warned || entry.Level == "WARN"
	}
	return nil, warned
}
