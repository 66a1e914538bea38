package report

import (
	"context"
	"fmt"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// Consequences warns, before the first write, of what the run will leave broken or make unusable.
func (b Builder) Consequences(ctx context.Context) []string {
	warnings, _ := engine.Ask(ctx, b.Engine.Observer, b.consequences) // the run meets the same error, and reports it
	return warnings
}

func (b Builder) consequences(planned *plan.Plan) (warnings []string) {
	warn := func(warning string) { warnings = append(warnings, warning) }
	if stranded := planned.Stranded(); len(stranded) > 0 {
		warn(fmt.Sprintf("Release %q may run the operator that lifts the finalizers on %s. Without it, deleting those will hang, so delete them first if they are not needed.",
			b.Release.Name, enumerate(stranded, (*kube.Object).Qualified)))
	}
	if secrets, claims := planned.LostKeys(); len(secrets) > 0 {
		warn(fmt.Sprintf("The data in %s stays, but its pods used %s, which the uninstall removes. If the data is protected by a password in there, save that: a reinstall may make a new password.",
			enumerate(claims, (*kube.Object).String), enumerate(secrets, (*kube.Object).String)))
	}
	if uses := planned.UsedByOthers(); len(uses) > 0 {
		warn("The release's manifest goes, as it does under Helm, although others use it: " + enumerate(uses, func(use plan.Use) string {
			return use.User.Qualified() + " uses " + use.Object.String()
		}) + ".")
	}
	for _, v := range planned.Verdicts {
		switch v.Cure {
		case facts.RenewClaimRef:
			warn(fmt.Sprintf("%s outlives its claim, and no new claim can bind to it while its claimRef has the old one's UID. To reserve it for a claim of the same name, run: %s", v.Ref, b.cure(v)))
		case facts.StopConversion:
			warn(fmt.Sprintf("%s stays, but its conversion webhook goes, so reading its objects can fail and stall the garbage collector. "+
				"Install the release again, delete the CRD or, if its versions differ only in name, run: %s", v.Ref, b.cure(v)))
		}
	}
	return warnings
}

func enumerate[T any](items []T, name func(T) string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return hint.Enumerate(names, 10)
}
