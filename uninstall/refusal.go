package uninstall

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
)

// refusal says why the engine would not begin, and what to do about it.
func (r *run) refusal(options Options) error {
	var errs []error
	planned := r.engine.Plan()
	for _, risk := range planned.DataAtRisk {
		errs = append(errs, fmt.Errorf("refusing to delete %s, which %s", risk.Taker, risk))
	}
	if len(planned.DataAtRisk) > 0 && (options.AllowCollateral || len(planned.Collateral) == 0) {
		errs = append(errs, fmt.Errorf("nothing was changed. To keep the data, annotate %s with helm.sh/resource-policy=keep. To lose it, run: %s",
			planned.DataAtRisk[0].Taker, r.command.With("--delete-data")))
	}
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
	var flags optin.Flags
	flagsSuffice := true
	first := sets.New[string]()
	for _, found := range r.engine.Plan().Collateral {
		flagsSuffice = flagsSuffice && len(found.Unread) == 0
		for _, o := range found.Objects {
			lifting := r.engine.Plan().Verdict(o.UID).Flags
			flags, flagsSuffice = flags|lifting, flagsSuffice && lifting != 0
			if owner := r.installedOwnerOf(o); owner != nil {
				first.Insert(r.pinned().Tidy("uninstall "+hint.Quote(owner.Name), owner.StorageNamespace, false).String())
			}
		}
	}
	if first.Len() > 0 {
		return fmt.Errorf("nothing was changed. Another release owns some of those objects, so uninstall that first: %s", strings.Join(sets.List(first), "; "))
	}
	if flagsSuffice {
		return fmt.Errorf("nothing was changed. Those are the release's own, so there is no need for --allow-collateral; to remove them too, run: %s",
			r.command.With(flags.Names()...))
	}
	return fmt.Errorf("nothing was changed. Move those objects, or annotate what holds them with helm.sh/resource-policy=keep, or lose them with: %s",
		r.command.With("--allow-collateral").When(len(r.engine.Plan().DataAtRisk) > 0, "--delete-data"))
}

// installedOwnerOf returns the other release that the object's annotations name, if it is installed.
func (r *run) installedOwnerOf(o *kube.Object) *inventory.Inventory {
	id, _ := o.HelmRelease()
	others := r.engine.View().Others
	if i := slices.IndexFunc(others, func(other *inventory.Inventory) bool { return other.ReleaseID == id }); i >= 0 {
		return others[i]
	}
	return nil
}
