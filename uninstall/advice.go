package uninstall

import (
	"context"
	"fmt"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/reason"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// advise warns, before the first write, of what the uninstall cannot see or prevent, and of flags that can have no effect.
func (r *run) advise(ctx context.Context, history *release.History, options Options) {
	name := history.Name
	if bundle := history.FleetBundle; bundle != "" && !history.Uninstalled() {
		r.warn(fmt.Sprintf("Fleet manages %q (bundle %s) and may install it again. Remove it from Fleet first.", name, bundle))
	}
	for _, v := range r.engine.Plan().Verdicts {
		if owner := v.FluxRelease(); owner != "" && v.Reason == reason.Manifest {
			r.warn(fmt.Sprintf("Flux manages %q (HelmRelease %s) and may install it again. Suspend or delete the HelmRelease first.", name, owner))
			break
		}
	}
	if history.Namespace != history.StorageNamespace {
		r.warn(fmt.Sprintf("The record of %q is in %s, but the release's namespace is %s.", name, history.StorageNamespace, history.Namespace))
	}
	if r.engine.Plan().NeedsChart() {
		r.warn(fmt.Sprintf("The chart has subcharts, and Helm does not record their crds/ folders. An uninstall removes CRDs from there only if it is given the chart: %s", r.withChart()))
	}
	r.adviseOfConsequences(ctx)
	switch {
	case options.Description == "":
	case !options.KeepHistory:
		r.warn("--description has no effect without --keep-history.")
	case history.Uninstalled():
		r.warn(fmt.Sprintf("--description has no effect on %q, which was uninstalled already.", name))
	}
	if options.DeleteAbandoned && !history.Uninstalled() {
		r.warn(fmt.Sprintf("--delete-abandoned has no effect on %q, which has a record.", name))
	}
}

// withChart is the command that also removes the CRDs of subcharts, once the user has put the chart in.
func (r *run) withChart() hint.Command {
	return r.command.When(!slices.Contains(r.command, "--delete-all"), "--delete-crds").With("--chart CHART")
}

// adviseOfConsequences warns of what the run will leave broken, or make unusable.
func (r *run) adviseOfConsequences(ctx context.Context) {
	for _, warning := range r.builder().Consequences(ctx) {
		r.warn(warning)
	}
}
