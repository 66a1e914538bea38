package plan

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// This file says what must be read again just before a step is sent, because no precondition can pin it down.

// Contestable reports whether another release could claim the step's object without changing it.
func (p *Plan) Contestable(step Step) bool {
	release := p.planner.Release
	return step.BeginsDelete() && release.Evidence != facts.Nothing && (!release.AnnotatedOn(step.Object()) || release.Evidence == facts.Name)
}

// UserScopes returns the listings in which a new user of the steps' objects, or a new claim that they own, would appear.
func (p *Plan) UserScopes(steps []Step) sets.Set[kube.Scope] {
	scopes := sets.New[kube.Scope]()
	for _, step := range steps {
		o := step.Object()
		if !step.BeginsDelete() || (step.verdict.Proof.Is(facts.HelmDeletes) && !kube.IsStorage(o.Kind)) || kube.IsContainer(o.Kind) {
			continue
		}
		scopes.Insert(kube.Scope{Kind: kube.Claim, Namespace: o.Namespace})
		for _, target := range p.planner.Users().Targets(o) {
			scopes.Insert(facts.UserScopes(target)...)
		}
	}
	return scopes
}
