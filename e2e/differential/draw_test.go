package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

type seed uint64

// draw is all that a seed decides.
type draw struct {
	home      home
	helm      scene.Option
	collector bool
	// postRendered has the chart installed and upgraded through tidy's post-renderer, which adds tracking labels.
	postRendered bool
	history      history
	chart        chart
	// operator is the chart's Deployment whose pod makes ownerless objects, if it has one.
	operator      *chartObject
	operatorsSign sign
	// orphaned is the Deployment that someone deletes without its pods, if there is one.
	orphaned  *chartObject
	strangers []stranger
	neighbour *neighbour
	flags     flags
	// seed also decides which claims have a volume, as the draw does not name them all.
	seed seed
	// hidden is the read that a second dry run goes without.
	hidden hiddenRead
	// At most one of the next four is set, except that the watcher may meet a hidden read.
	hiddenInRealRun bool
	intruders       []intruder
	attempt         *attempt
	watcher         *watcher
	// late is whether a user comes back with --delete-all.
	late    bool
	pruning *pruning
}

// newDraw gives the same draw for the same seed, but for the names that come from home.
func newDraw(s seed, h home) draw {
	r := dice{rand.New(rand.NewPCG(uint64(s), 0))}
	d := draw{seed: s, home: h, helm: scene.Helm3, collector: r.chance(60)}
	if r.chance(25) {
		d.helm = scene.Helm4
	}
	d.history = drawHistory(r)
	// Helm 4 passes hooks to a post-renderer too, and takes their Lists apart on the way.
	d.postRendered = d.helm == scene.Helm3 && (r.chance(25) || (d.history.has(loseRecords) && r.chance(50)))
	d.flags = drawFlags(r, d.history)
	if d.history.installed() && r.chance(20) {
		d.drawWatcher(r)
	}
	d.drawChart(r)
	d.drawStrangers(r)
	d.hidden = d.drawHiddenRead(r)
	switch roll := r.IntN(100); {
	case roll < 22:
		d.hiddenInRealRun = true
	case roll < 50 && d.history.installed():
		d.drawIntruders(r)
	case roll < 75 && d.history.installed():
		d.drawAttempt(r)
	}
	d.late = r.chance(40)
	d.drawPruning(r)
	return d
}

func (d draw) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Helm %d; collector on: %t; instance labels: %t; post-rendered: %t\n",
		map[scene.Option]int{scene.Helm3: 3, scene.Helm4: 4}[d.helm], d.collector, d.chart.labelled, d.postRendered)
	fmt.Fprintf(&text, "history: %s\nflags: %s; --chart: %t\n", d.history, strings.Join(d.flags.forTidy(), " "), d.flags.giveChart)
	fmt.Fprintf(&text, "hidden read: %s; in the real run too: %t\n", d.hidden, d.hiddenInRealRun)
	if d.watcher != nil {
		fmt.Fprintf(&text, "the watcher finishes, and the flags are what it should act as: %+v\n", *d.watcher)
	}
	if d.attempt != nil {
		fmt.Fprintf(&text, "an earlier attempt: %+v\n", *d.attempt)
	}
	if d.pruning != nil {
		fmt.Fprintf(&text, "a prune of another twin: %+v\n", *d.pruning)
	}
	text.WriteString("chart:\n")
	for _, o := range d.chart.objects {
		fmt.Fprintf(&text, "  %s\n", o)
	}
	return text.String()
}

type dice struct{ *rand.Rand }

func (r dice) chance(percent int) bool { return r.IntN(100) < percent }

// pick chooses evenly, so a value that is given twice is twice as likely.
func pick[T any](r dice, values ...T) T { return values[r.IntN(len(values))] }

// operation is a Helm command in a release's history.
type operation string

const (
	install              operation = "install"
	upgrade              operation = "upgrade"
	upgradeAndPrune      operation = "upgrade --history-max=2"
	rollback             operation = "rollback"
	runTests             operation = "test"
	uninstall            operation = "uninstall"
	uninstallKeepHistory operation = "uninstall --keep-history"
	// loseRecords is no command of Helm's: someone deletes the release's records, and leaves its objects.
	loseRecords operation = "lose the records"
)

var eventsOf = map[operation][]hookEvent{
	install:              {preInstall, postInstall},
	upgrade:              {preUpgrade, postUpgrade},
	upgradeAndPrune:      {preUpgrade, postUpgrade},
	rollback:             {preRollback, postRollback},
	runTests:             {onTest},
	uninstall:            {preDelete, postDelete},
	uninstallKeepHistory: {preDelete, postDelete},
}

type step struct {
	operation operation
	// failsAt is the event at which a hook fails, if one does.
	failsAt hookEvent
}

type history []step

func drawHistory(r dice) history {
	installed, upgraded := step{operation: install}, step{operation: upgrade}
	failedInstall := step{install, pick(r, preInstall, preInstall, postInstall)}
	failedUpgrade := step{upgrade, pick(r, preUpgrade, postUpgrade)}
	h := pick(r,
		history{installed}, history{installed}, history{installed}, history{installed},
		history{installed, {operation: runTests}},
		history{failedInstall}, history{failedInstall},
		history{installed, upgraded},
		history{installed, failedUpgrade}, history{installed, failedUpgrade},
		history{installed, upgraded, {operation: pick(r, upgradeAndPrune, upgradeAndPrune, rollback)}},
	)
	if r.chance(12) {
		h = append(h, step{operation: uninstallKeepHistory})
	} else if r.chance(8) {
		h = append(h, step{operation: loseRecords})
	}
	return h
}

func (h history) has(o operation) bool {
	return slices.ContainsFunc(h, func(s step) bool { return s.operation == o })
}

func (h history) hasUninstall() bool { return h.has(uninstall) || h.has(uninstallKeepHistory) }

// installed reports whether the history leaves a release that Helm can uninstall.
func (h history) installed() bool { return !h.hasUninstall() && !h.has(loseRecords) }

// storedVersions returns the chart version of each revision that Helm still has, oldest first.
func (h history) storedVersions() []chartVersion {
	switch {
	case h.has(upgradeAndPrune):
		return []chartVersion{secondVersion, secondVersion}
	case h.has(rollback):
		return []chartVersion{firstVersion, secondVersion, firstVersion}
	case h.has(upgrade):
		return []chartVersion{firstVersion, secondVersion}
	default:
		return []chartVersion{firstVersion}
	}
}

// revisions counts the revisions that the history makes, pruned ones included.
func (h history) revisions() (count int) {
	for _, s := range h {
		if slices.Contains([]operation{install, upgrade, upgradeAndPrune, rollback}, s.operation) {
			count++
		}
	}
	return count
}

func (h history) latestVersion() chartVersion {
	stored := h.storedVersions()
	return stored[len(stored)-1]
}

// timesRun is how often, at most, the history runs a hook with those events.
func (h history) timesRun(events []hookEvent) (times int) {
	for _, s := range h {
		for _, event := range eventsOf[s.operation] {
			if slices.Contains(events, event) {
				times++
			}
		}
	}
	return times
}

func (h history) String() string {
	var steps []string
	for _, s := range h {
		text := string(s.operation)
		if s.failsAt != "" {
			text += " (fails at " + string(s.failsAt) + ")"
		}
		steps = append(steps, text)
	}
	return strings.Join(steps, ", ")
}

type cascade string

const (
	background cascade = "background"
	foreground cascade = "foreground"
	orphan     cascade = "orphan"
)

type flags struct {
	cascade                                                  cascade
	keepHistory, noHooks                                     bool
	deleteData, deleteCRDs, deleteNamespace, allowCollateral bool
	deleteGenerated, deleteAbandoned                         bool
	// deleteAll is given in place of the flags that it stands for, which are set too.
	deleteAll bool
	giveChart bool
}

func drawFlags(r dice, h history) flags {
	f := flags{
		cascade: background, keepHistory: r.chance(42), noHooks: r.chance(12),
		deleteData: r.chance(28), deleteCRDs: r.chance(40), deleteNamespace: r.chance(15), allowCollateral: r.chance(40),
		deleteGenerated: r.chance(50), deleteAbandoned: r.chance(10) || (h.has(loseRecords) && r.chance(60)), giveChart: r.chance(50),
	}
	if f.deleteAll = r.chance(15); f.deleteAll {
		f.deleteData, f.deleteCRDs, f.deleteNamespace, f.deleteGenerated = true, true, true, true
	}
	f.keepHistory = f.keepHistory && !f.deleteNamespace // tidy rejects the pair, as the history is in the namespace
	if r.chance(25) {
		f.cascade = pick(r, foreground, foreground, orphan)
	}
	return f
}

func (f flags) forHelm() []string {
	return append(given(map[string]bool{"--keep-history": f.keepHistory, "--no-hooks": f.noHooks}), "--cascade="+string(f.cascade))
}

func (f flags) forTidy() []string {
	covered := given(map[string]bool{
		"--delete-data": f.deleteData, "--delete-crds": f.deleteCRDs, "--delete-namespace": f.deleteNamespace, "--delete-generated": f.deleteGenerated,
	})
	if f.deleteAll {
		covered = []string{"--delete-all"}
	}
	return slices.Concat(f.forHelm(), covered, given(map[string]bool{"--allow-collateral": f.allowCollateral, "--delete-abandoned": f.deleteAbandoned}))
}

func given(switches map[string]bool) (names []string) {
	for name, on := range switches {
		if on {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
