package differential

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
)

// This file is about reads that fail or are forbidden.

// hiddenRead is the reads of one kind that get no answer.
type hiddenRead struct {
	kind   kind
	answer faultproxy.Fault
	extent extent
	// fromFirstDelete lets the reads through until the real run has begun to delete, as when an API goes down meanwhile.
	fromFirstDelete bool
}

// extent is which reads of the kind are hidden.
type extent string

const (
	allReads        extent = "all reads"
	listings        extent = "listings"
	clusterWideOnly extent = "listings across namespaces"
)

func (h hiddenRead) String() string {
	answer := map[faultproxy.Fault]int{faultproxy.Forbid: 403, faultproxy.Fail: 500, faultproxy.Unavailable: 503}[h.answer]
	return fmt.Sprintf("%s of %s get %d (in a real run, only from the first delete: %t)", h.extent, h.kind, answer, h.fromFirstDelete)
}

// drawHiddenRead prefers the kinds that the draw has objects of, as hiding another can change little.
func (d *draw) drawHiddenRead(r dice) hiddenRead {
	h := hiddenRead{
		kind:   pick(r, claim, pod, pick(r, d.possibleKinds()...), pick(r, d.possibleKinds()...), pick(r, d.possibleKinds()...)),
		answer: pick(r, faultproxy.Forbid, faultproxy.Forbid, faultproxy.Fail), extent: pick(r, allReads, allReads, allReads, listings, listings, clusterWideOnly),
	}
	if h.kind.custom() && r.chance(50) {
		h.answer = faultproxy.Unavailable
	}
	h.fromFirstDelete = h.answer != faultproxy.Forbid && r.chance(40)
	if h.kind == secret || (d.watcher != nil && (h.kind == configMap || h.kind == namespace)) {
		h.extent = clusterWideOnly // without its records, or the watcher without its inventories, tidy does not start
	}
	return h
}

// blindfold hides a read from one user.
type blindfold struct {
	hiddenRead
	home home
	// on is whether it hides the read yet, and used whether it has.
	on, used atomic.Bool
}

func (w *twin) newBlindfold(dryRun bool) *blindfold {
	b := &blindfold{hiddenRead: w.hidden, home: w.home}
	b.on.Store(dryRun || !b.fromFirstDelete)
	return b
}

func (b *blindfold) rule(r *faultproxy.Request) faultproxy.Fault {
	if r.Method == http.MethodDelete {
		b.on.Store(true)
	}
	if r.Writes() || !b.on.Load() || !b.covers(r.URL.Path) {
		return faultproxy.None
	}
	b.used.Store(true)
	return b.answer
}

func (b *blindfold) covers(path string) bool {
	rest, ok := strings.CutPrefix(path, b.home.apiPath(b.kind)+"/")
	parts := strings.Split(rest, "/")
	inNamespace := len(parts) > 2 && parts[0] == "namespaces"
	if inNamespace {
		parts = parts[2:]
	}
	if !ok || parts[0] != resources[b.kind].Resource {
		return false
	}
	return b.extent == allReads || (len(parts) == 1 && (b.extent == listings || !inNamespace))
}

// checkHiddenReadGainedNothing compares the two dry runs. A real run is compared with the first by checkWhatWentWasListed.
func (o *oracle) checkHiddenReadGainedNothing() {
	open, blind := o.dryRun, o.blindDryRun
	if !blind.missedRead {
		return
	}
	if (blind.code == 0 && open.code != 0) || (blind.report.Clean && !open.report.Clean) {
		o.broke(blindlyClean, fmt.Sprintf("the dry run gives %s (clean: %t), and with every read %s", blind, blind.report.Clean, open))
		return
	}
	if blind.code != 0 {
		return // it would not go ahead
	}
	for _, live := range o.before.sorted() {
		switch with, without := open.outcomeOf(live.uid), blind.outcomeOf(live.uid); {
		case without == planned && with != planned:
			o.brokeOn(blindDeletion, live, "planned, and with every read "+listedAs(with))
		case without == "" && with != "" && len(blind.report.NotChecked) == 0:
			o.brokeOn(blindlyClean, live, "left out with no word of a failed read, and with every read "+listedAs(with))
		}
	}
}

// admittedlyUnseen reports whether the real run may have missed the object, and says so. That excuses nothing that a stored
// revision lists: tidy knows of that without a read, so it cannot call the release clean.
func (o *oracle) admittedlyUnseen(live *object) bool {
	from := o.origin(live)
	listed := from.maker == theChart && o.isStored(from.source) && !from.source.inSubchart
	return o.real.missedRead && !listed && o.real.report.admits(o.hidden.kind)
}

func (r report) admits(unread kind) bool {
	for _, gap := range r.NotChecked {
		if strings.Contains(gap.Resource+gap.Error, resources[unread].Resource) {
			return true
		}
	}
	return false
}
