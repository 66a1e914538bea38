package uninstall

import (
	"errors"
	"fmt"
	"slices"
)

// refusal says why the engine would not begin, and what to do about it.
func (r *run) refusal(options Options) error {
	var errs []error
	planned := r.engine.Plan()
	if !options.AllowCollateral && len(planned.Collateral) > 0 {
		for _, found := range planned.Collateral {
			errs = append(errs, fmt.Errorf("refusing to delete %s, which %s", found.Container, found))
		}
		errs = append(errs, r.collateralAdvice())
	}
	for _, conflict := range planned.HookConflicts {
		errs = append(errs, fmt.Errorf("refusing to run the delete hooks: one would replace %s, which %s; nothing was changed. "+
			"To uninstall without them, run: %s", conflict.Qualified(), conflict.Detail, r.command.With("--no-hooks")))
	}
	return errors.Join(errs...)
}

// collateralAdvice offers the narrower flags first, where they would do.
func (r *run) collateralAdvice() error {
	var flags []string
	for _, found := range r.engine.Plan().Collateral {
		if len(found.Unread) > 0 {
			flags = append(flags, "")
		}
		for _, o := range found.Objects {
			flags = append(flags, r.engine.Plan().Verdict(o.UID).Flag)
		}
	}
	if !slices.Contains(flags, "") {
		return fmt.Errorf("nothing was changed. Those are the release's own, so there is no need for --allow-collateral; to remove them too, run: %s",
			r.command.With(flags...))
	}
	return fmt.Errorf("nothing was changed. Move those objects, or annotate what holds them with helm.sh/resource-policy=keep, or lose them with: %s",
		r.command.With("--allow-collateral"))
}
