package uninstall

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// advise warns, before the first write, of what the uninstall cannot see or prevent, and of flags that can have no effect.
func (r *run) advise(history *release.History, options Options) {
	name := history.Name
	if bundle := history.FleetBundle; bundle != "" && !history.Uninstalled() {
		r.warn(fmt.Sprintf("Fleet manages %q (bundle %s) and may install it again. Remove it from Fleet first.", name, bundle))
	}
	for _, v := range r.engine.Plan().Verdicts {
		if owner := v.FluxRelease(); owner != "" && v.Reason == plan.ReasonManifest {
			r.warn(fmt.Sprintf("Flux manages %q (HelmRelease %s) and may install it again. Suspend or delete the HelmRelease first.", name, owner))
			break
		}
	}
	if history.Namespace != history.StorageNamespace {
		r.warn(fmt.Sprintf("The record of %q is in %s, but the release's namespace is %s.", name, history.StorageNamespace, history.Namespace))
	}
	if unrecorded := r.engine.Plan().UnrecordedCRDs(); len(unrecorded) > 0 {
		r.warn(fmt.Sprintf("%s may be from a subchart's crds/ folder, which Helm does not record. An uninstall removes such CRDs only if it is given the chart: %s",
			engine.CountKinds(unrecorded, func(v *plan.Verdict) plan.Ref { return v.Ref }), r.withChart()))
	}
	r.adviseOfConsequences()
	switch {
	case options.Description == "":
	case !options.KeepHistory:
		r.warn("--description has no effect without --keep-history.")
	case history.Uninstalled():
		r.warn(fmt.Sprintf("--description has no effect on %q, which was uninstalled already.", name))
	}
	if options.DeleteAbandoned {
		r.warn(fmt.Sprintf("--delete-abandoned has no effect on %q, which has a record.", name))
	}
}

// withChart is the command that also removes the CRDs of subcharts, once the user has put the chart in.
func (r *run) withChart() hint.Command {
	return r.command.When(!slices.Contains(r.command, "--delete-all"), "--delete-crds").With("--chart CHART")
}

// adviseOfConsequences warns of what the run will leave broken, or make unusable.
func (r *run) adviseOfConsequences() {
	planned := r.engine.Plan()
	if stranded := planned.Stranded(); len(stranded) > 0 {
		names := make([]string, len(stranded))
		for i, o := range stranded {
			names[i] = o.Qualified()
		}
		r.warn(fmt.Sprintf("Release %q may run the operator that lifts the finalizers on %s. Without it, deleting those will hang, so delete them first if they are not needed.",
			r.release.Name, plan.Enumerate(names, 10)))
	}
	claims, secrets := sets.New[string](), sets.New[string]()
	for _, lost := range planned.LostKeys() {
		claims.Insert(lost.Claim.String())
		secrets.Insert(lost.Secret.String())
	}
	if claims.Len() > 0 {
		r.warn(fmt.Sprintf("The data in %s stays, but its pods used %s, which the uninstall removes. If the data is protected by a password in there, save that: a reinstall may make a new password.",
			plan.Enumerate(sets.List(claims), 5), plan.Enumerate(sets.List(secrets), 5)))
	}
	for _, v := range planned.Verdicts {
		switch v.Cure {
		case plan.ClearClaimRef:
			r.warn(fmt.Sprintf("%s outlives its claim, and no new claim can bind to it while its claimRef names the old one. To reuse it, run: %s", v.Ref, r.cure(v)))
		case plan.StopConversion:
			r.warn(fmt.Sprintf("%s stays, but its conversion webhook goes, so reading its objects can fail and stall the garbage collector. "+
				"Install the release again, delete the CRD or, if its versions differ only in name, run: %s", v.Ref, r.cure(v)))
		}
	}
}

var curePatches = map[plan.Cure]string{
	plan.ClearClaimRef:  `{"spec":{"claimRef":null}}`,
	plan.StopConversion: `{"spec":{"conversion":{"strategy":"None","webhook":null}}}`,
}

func (r *run) cure(v *plan.Verdict) hint.Command {
	return r.kubectl("patch", v.Ref).With("--type merge", "-p "+plan.Quote(curePatches[v.Cure]))
}
