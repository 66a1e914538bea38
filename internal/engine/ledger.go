package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// Actor is who removed an object.
type Actor string

// The actors.
const (
	ByHelm      Actor = "helm"
	ByCollector Actor = "collector"
	ByTidy      Actor = "tidy"
)

// ledger remembers the planner's last verdict on every object, and what became of the writes to it.
type ledger struct {
	entries map[types.UID]*entry
	first   map[kube.Ref]types.UID
}

type entry struct {
	plan.Verdict
	credit
	owner types.UID // as first seen: orphaning takes it away
	gone  bool
	// foundTerminating is true if its delete was sent before this run, by nobody knows whom.
	foundTerminating bool
	// forCollector is true if the engine made a write that the collector should have made.
	forCollector bool
	forced       bool
	refusal      error
	refusals     int
	retryAt      time.Time
}

type credit struct {
	by  Actor
	why string
}

func newLedger() *ledger {
	return &ledger{entries: map[types.UID]*entry{}, first: map[kube.Ref]types.UID{}}
}

func (l *ledger) record(p *plan.Plan, world *facts.World) {
	for _, v := range p.Verdicts {
		e := l.entries[v.UID]
		if e == nil {
			e = &entry{foundTerminating: v.Deleting()}
			l.entries[v.UID], l.first[v.Ref] = e, cmp.Or(l.first[v.Ref], v.UID)
		}
		known := e.Object
		if e.Verdict = *v; v.Spec == nil && known != nil && known.Spec != nil && kube.IsStorage(v.Kind) { // for its size
			e.Object = new(*v.Object)
			e.Spec = known.Spec
		}
		if e.owner == "" {
			e.owner = p.FirstOwner(v.Object)
		}
	}
	for uid, e := range l.entries {
		e.gone = world.Object(uid) == nil
	}
}

func (l *ledger) sent(step plan.Step, c credit) {
	e := l.entries[step.Object().UID]
	e.forCollector, e.forced = e.forCollector || step.AwaitsCollector(), e.forced || step.Action() == plan.Force
	if e.refusal = nil; e.by == "" || step.Action() != plan.Delete {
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
	if service := l.entries[e.owner]; e.by == "" && e.Kind == kube.Endpoints && len(e.Owners) == 0 && service != nil {
		e = service
	}
	if e.by == "" && e.foundTerminating {
		return credit{why: "was already terminating"}
	}
	return credit{cmp.Or(e.by, ByCollector), cmp.Or(e.why, e.Detail)}
}

func (l *ledger) recreated(o *kube.Object) bool { return l.first[o.Ref] != o.UID }

func (l *ledger) sorted() []*entry {
	return slices.SortedFunc(maps.Values(l.entries), func(a, b *entry) int {
		return cmp.Or(a.Compare(b.Ref), a.Created.Compare(b.Created), cmp.Compare(a.UID, b.UID))
	})
}

// collectorIdle reports whether tidy removed dependents and the collector removed none. The dependents of
// custom resources do not count against it, because a healthy collector takes half a minute to learn of a new kind.
func (l *ledger) collectorIdle() bool {
	byTidy := false
	for _, e := range l.entries {
		if e.gone && len(e.Owners) > 0 && e.Proof.Is(facts.FollowsOwner) && e.Proof.Is(facts.OwedByCollector) {
			if (e.by == "" || e.forced) && !e.forCollector && !e.foundTerminating && e.Kind != kube.EndpointSlice { // their own controller deletes those too
				return false
			}
			byTidy = byTidy || (e.forCollector && !kube.Custom(e.Owners[0].Kind))
		}
	}
	return byTidy
}
