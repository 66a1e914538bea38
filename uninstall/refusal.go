package uninstall

import (
	"errors"
	"fmt"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// refusal returns why the uninstall must not begin. Once it has, collateral only blocks its container.
func (u *uninstaller) refusal() error {
	var errs []error
	if !u.options.AllowCollateral && len(u.plan.Collateral) > 0 {
		for _, found := range u.plan.Collateral {
			errs = append(errs, fmt.Errorf("refusing to delete %s, which %s", found.Container, found))
		}
		errs = append(errs, u.collateralAdvice())
	}
	for _, o := range u.sortedObjects(u.runsAsHook) {
		if objection, ok := plan.Replaceable(u.task, u.view.World, o); !ok {
			errs = append(errs, fmt.Errorf("refusing to run the delete hooks: one would replace %s, which %s; nothing was changed. "+
				"To uninstall without them, run: %s", o.Qualified(), objection.Detail, u.command.With("--no-hooks")))
		}
	}
	return errors.Join(errs...)
}

// collateralAdvice offers the narrower flags first, where they would do.
func (u *uninstaller) collateralAdvice() error {
	var flags []string
	for _, found := range u.plan.Collateral {
		if len(found.Unread) > 0 {
			flags = append(flags, "")
		}
		for _, o := range found.Objects {
			flags = append(flags, u.plan.Verdict(o.UID).Flag)
		}
	}
	if !slices.Contains(flags, "") {
		return fmt.Errorf("nothing was changed. Those are the release's own, so there is no need for --allow-collateral; to remove them too, run: %s",
			u.command.With(flags...))
	}
	return fmt.Errorf("nothing was changed. Move those objects, or annotate what holds them with helm.sh/resource-policy=keep, or lose them with: %s",
		u.command.With("--allow-collateral"))
}

func (u *uninstaller) runsAsHook(ref plan.Ref) bool {
	hook := u.history.Hooks[ref]
	return (hook.PreDelete && u.hooksDue(release.PreDelete)) || (hook.PostDelete && u.hooksDue(release.PostDelete))
}

// advise warns of what the uninstall cannot see or prevent.
func (u *uninstaller) advise() {
	name := u.history.Name
	if bundle := u.history.FleetBundle(); bundle != "" {
		u.report.warn(fmt.Sprintf("Fleet manages %q (bundle %s) and may install it again. Remove it from Fleet first.", name, bundle))
	}
	for _, v := range u.plan.Verdicts {
		if owner := v.FluxRelease(); owner != "" && v.Reason == plan.ReasonManifest {
			u.report.warn(fmt.Sprintf("Flux manages %q (HelmRelease %s) and may install it again. Suspend or delete the HelmRelease first.", name, owner))
			break
		}
	}
	if u.options.DeleteCRDs {
		u.report.warn("If a subchart has a crds/ folder, --delete-crds leaves its CRDs, because Helm does not record them. Remove those with kubectl.")
	}
}
