package engine

import (
	"context"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
)

// FindManagers returns, for each release, why a deployer may install it again, or nil. The releases share the listings.
func FindManagers(ctx context.Context, client *cluster.Client, releases ...*inventory.Inventory) (doubts []*rule.Doubt, err error) {
	o := NewObserver(client, plan.Task{}, Reach{whole: kube.DeploymentKinds}, nil)
	doubts = make([]*rule.Doubt, len(releases))
	for i, release := range releases {
		o.task.Release = release
		if doubts[i], err = o.findDoubt(ctx, rule.ManagedDoubts); err != nil {
			return nil, err
		}
	}
	return doubts, nil
}

// DoubtAboutUninstall returns the doubt that the mode Finish would have, or nil. It lists only what the release's latest
// manifest names.
func DoubtAboutUninstall(ctx context.Context, client *cluster.Client, release *inventory.Inventory, others OtherReleases) (*rule.Doubt, error) {
	o := NewObserver(client, plan.Task{Release: release}, manifestReach(release), others)
	if err := others.Refresh(ctx); err != nil {
		return nil, err
	}
	scopes, err := o.withinReach(ctx)
	if err == nil {
		err = o.view.Look(ctx, scopes)
	}
	if err != nil {
		return nil, err
	}
	return o.findDoubt(ctx, rule.FinishDoubts)
}

func (o *Observer) findDoubt(ctx context.Context, doubts []rule.DoubtRule) (doubt *rule.Doubt, err error) {
	err = o.answer(ctx, func() (questions facts.Questions) {
		doubt, questions = plan.FindDoubt(o.task.Release, o.view.World, doubts)
		return questions
	})
	return doubt, err
}
