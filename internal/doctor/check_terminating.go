package doctor

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// checkTerminating finds objects whose deletion does not end, with one finding for all that the same thing holds.
func (e *examination) checkTerminating(ctx context.Context) {
	account := e.observer.Account(ctx, func(o *kube.Object) bool { return e.view.Now.Sub(o.DeletionTimestamp) >= e.MinAge })
	var grounds []ground
	held, actions := map[ground][]*kube.Object{}, map[ground][]action{}
	var young []string
	for _, o := range account.Terminating {
		if e.explained.Has(o.Ref) {
			continue
		}
		if e.young(o, account) {
			young = append(young, o.Qualified())
			continue
		}
		obstacles, err := account.Obstacles(ctx, o)
		if err != nil {
			e.notChecked("namespaces", "", err)
		}
		for _, obstacle := range obstacles {
			g, cure := e.cureFor(o, obstacle)
			if held[g] == nil {
				grounds = append(grounds, g)
			}
			held[g], actions[g] = append(held[g], o), append(actions[g], cure...)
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
		e.warn("Terminating, but not yet for --min-age (%s) past any grace period: %s.", e.MinAge, hint.Enumerate(young, 3))
	}
}

func (e *examination) findStuck(g ground, objects []*kube.Object, actions []action) {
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
func (e *examination) young(o *kube.Object, account *engine.Account) bool {
	hasTime := func(o *kube.Object) bool { return o.Deleting() && e.view.Now.Sub(o.DeletionTimestamp) < e.MinAge }
	if hasTime(o) {
		return true
	}
	awaited := account.Awaited(o)
	return len(awaited) > 0 && len(o.ControllersFinalizers()) == 0 &&
		!slices.ContainsFunc(awaited, func(leaf *kube.Object) bool { return leaf.Kind != kube.Pod || !hasTime(leaf) })
}
