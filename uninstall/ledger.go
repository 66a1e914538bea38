package uninstall

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// ledger remembers every object that any pass had a verdict on, for the report.
type ledger struct {
	entries map[types.UID]*entry
	first   map[plan.Ref]types.UID
}

type entry struct {
	plan.Verdict
	credit
	owner    types.UID // as first seen: orphaning takes it away
	gone     bool
	refusal  error
	refusals int
	retryAt  time.Time
}

type credit struct {
	by  Actor
	why string
}

func newLedger() *ledger {
	return &ledger{entries: map[types.UID]*entry{}, first: map[plan.Ref]types.UID{}}
}

func (l *ledger) put(v *plan.Verdict) *entry {
	e := l.entries[v.UID]
	if e == nil {
		e = &entry{}
		l.entries[v.UID] = e
		if l.first[v.Ref] == "" {
			l.first[v.Ref] = v.UID
		}
	}
	// A dependent that has been orphaned has lost its proof, but is kept for the same reason as before.
	if e.Object != nil && e.Fate == plan.Kept && v.Fate == plan.Kept && (v.Reason == plan.ReasonUnproven || v.Reason == plan.ReasonOrphaned) {
		return e
	}
	e.Verdict = *v
	return e
}

func (l *ledger) record(p *plan.Plan, world *plan.World) {
	for _, v := range p.Verdicts {
		if e := l.put(v); e.owner == "" {
			e.owner = p.FirstOwner(v.Object)
		}
	}
	for uid, e := range l.entries {
		live := world.Objects[uid]
		e.gone = live == nil
		switch {
		case e.gone && e.Fate == plan.Kept && e.by == "":
			delete(l.entries, uid) // someone else's doing
		case !e.gone && p.Verdict(uid) == nil && e.Fate != plan.Kept:
			e.Verdict = plan.Verdict{Object: live, Objection: plan.Objection{
				Reason: plan.ReasonUnproven, Detail: "changed during the run, and is no longer tied to the release",
			}}
		}
	}
}

func (l *ledger) sent(step plan.Step, c credit) {
	e := l.entries[step.UID]
	if e.refusal = nil; e.by == "" || step.Action != plan.Delete {
		e.credit = c
	}
}

const (
	firstRest   = 100 * time.Millisecond
	longestRest = 10 * time.Second
)

// refused backs off for each object. RBAC will hardly change its mind within one run.
func (l *ledger) refused(uid types.UID, err error) {
	e := l.entries[uid]
	rest := min(firstRest<<min(e.refusals, 10), longestRest)
	if cluster.Forbidden(err) {
		rest = time.Minute
	}
	e.refusal, e.refusals, e.retryAt = err, e.refusals+1, time.Now().Add(rest)
}

// creditFor goes by elimination. The API server deletes an Endpoints in the same request as its Service.
func (l *ledger) creditFor(e *entry) credit {
	if service := l.entries[e.owner]; e.by == "" && e.Kind == plan.Endpoints && len(e.Owners) == 0 && service != nil {
		e = service
	}
	return credit{cmp.Or(e.by, ByCollector), cmp.Or(e.why, e.Detail)}
}

func (l *ledger) resting(uid types.UID) bool { return time.Now().Before(l.entries[uid].retryAt) }

func (l *ledger) forbidden(uid types.UID) bool { return cluster.Forbidden(l.entries[uid].refusal) }

func (l *ledger) recreated(v *plan.Verdict) bool { return l.first[v.Ref] != v.UID }

func (l *ledger) sorted() []*entry {
	return slices.SortedFunc(maps.Values(l.entries), func(a, b *entry) int {
		return cmp.Or(a.Compare(b.Ref), a.Created.Compare(b.Created), cmp.Compare(a.UID, b.UID))
	})
}

// collectorIdle reports whether tidy removed dependents and the collector removed none.
func (l *ledger) collectorIdle() bool {
	byTidy := false
	for _, e := range l.entries {
		if e.gone && len(e.Owners) > 0 && (e.Reason == plan.ReasonDescendant || e.Reason == plan.ReasonDangling) {
			if e.by == "" && e.Kind != plan.EndpointSlice { // their own controller deletes those too
				return false
			}
			byTidy = byTidy || e.by == ByTidy
		}
	}
	return byTidy
}
