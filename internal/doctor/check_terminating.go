package doctor

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// checkTerminating finds objects whose deletion does not end, with one finding for all that the same thing holds.
func (e *examination) checkTerminating(ctx context.Context) {
	e.readPods(ctx)
	contents := newContents(e.view.World)
	var grounds []ground
	held, actions := map[ground][]*plan.Object{}, map[ground][]action{}
	var young []string
	for _, o := range contents.terminating {
		if e.explained.Has(o.Ref) {
			continue
		}
		if e.young(o, contents) {
			young = append(young, o.Qualified())
			continue
		}
		for _, h := range e.holdsOn(ctx, o, contents) {
			if held[h.ground] == nil {
				grounds = append(grounds, h.ground)
			}
			held[h.ground], actions[h.ground] = append(held[h.ground], o), append(actions[h.ground], h.actions...)
		}
	}
	for _, effects := range []bool{false, true} {
		for _, g := range grounds {
			if (g.problem == Waiting) == effects {
				e.findStuck(g, held[g], actions[g])
			}
		}
	}
	if len(young) > 0 {
		e.warn("Terminating, but not yet for --min-age (%s) past any grace period: %s.", e.MinAge, plan.Enumerate(young, 3))
	}
}

func (e *examination) findStuck(g ground, objects []*plan.Object, actions []action) {
	finding := Finding{Problem: g.problem, Cause: g.cause, Cure: g.cure, Commands: e.kubectl(actions...)}
	if g.command != "" {
		finding.Commands = append(finding.Commands, g.command)
	}
	longest := time.Second
	for _, o := range objects {
		finding.Objects = append(finding.Objects, identify(o.Ref, o.UID))
		longest = max(longest, e.view.Now.Sub(o.DeletionBegan()))
	}
	finding.Summary = subject(objects, "has been terminating for", "have been terminating for up to") + " " + duration.HumanDuration(longest)
	e.find(finding)
}

// young reports whether the object still has time, or waits only for pods that do.
func (e *examination) young(o *plan.Object, contents *contents) bool {
	hasTime := func(o *plan.Object) bool { return o.Deleting() && e.view.Now.Sub(o.Deadline) < e.MinAge }
	if hasTime(o) {
		return true
	}
	awaited := contents.awaitedLeaves(o)
	return len(awaited) > 0 && len(foreignFinalizers(o)) == 0 &&
		!slices.ContainsFunc(awaited, func(leaf *plan.Object) bool { return leaf.Kind != plan.Pod || !hasTime(leaf) })
}

// readPods reads pods in full, for their nodes and claims, in the namespaces where that can explain something.
func (e *examination) readPods(ctx context.Context) {
	namespaces := sets.New[string]()
	for _, o := range e.view.Objects {
		if o.Deleting() && (o.Kind == plan.Pod || o.Kind == plan.Claim) && e.view.Now.Sub(o.Deadline) >= e.MinAge {
			namespaces.Insert(o.Namespace)
		}
	}
	e.view.Answer(ctx, plan.Questions{Mounts: namespaces})
}

func (e *examination) nodeFault(ctx context.Context, name string) string {
	if _, known := e.nodes[name]; !known && name != "" {
		e.nodes[name] = e.client.NodeFault(ctx, name)
	}
	return e.nodes[name]
}
