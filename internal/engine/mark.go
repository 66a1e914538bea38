package engine

import (
	"context"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// MarkKept puts the mark on what the run keeps and --delete-all would take, if the Config asks for that. It is best effort,
// and fails only if the API server cannot be reached, or the release has been installed again.
func (e *Engine) MarkKept(ctx context.Context) error {
	for tries := 0; e.Marks && tries < triesPerLook; tries++ {
		steps, err := Ask(ctx, e.Observer, (*plan.Plan).Marks)
		if err != nil || len(steps) == 0 {
			return err
		}
		if err := e.check(ctx); err != nil {
			return err
		}
		changed := false
		for i, result := range cluster.Each(e.client, steps, func(step plan.Step) result { return e.write(ctx, step) }) {
			switch target := steps[i].Object(); {
			case cluster.Outage(target.Kind, result.err):
				return result.err
			case result.err == nil, result.reread:
				e.view.Replace(target.Ref, result.object)
				changed = changed || result.reread
			}
		}
		if err := e.replan(ctx); err != nil || !changed {
			return err
		}
	}
	return nil
}
