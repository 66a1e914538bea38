package verify

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// explain picks, from the outcomes of an uninstall, what plain Helm would have left.
func (r *rendering) explain(outcomes []engine.Outcome, namespace string) leftovers {
	outcomes = slices.DeleteFunc(outcomes, func(o engine.Outcome) bool {
		return (o.Gone && o.By != engine.ByTidy) || !r.made(o, namespace)
	})
	stayed := sets.New[types.UID]()
	for _, o := range outcomes {
		stayed.Insert(o.UID)
	}
	found, foreseen := leftovers{}, r.leftovers()
	for _, o := range outcomes {
		why := o.Reason
		if o.Remains != nil {
			why = o.Remains.Reason
		} else if why == reason.Requested { // a webhook configuration: nothing else is asked for
			why = reason.DeadBackend
		}
		f, known := foreseen[o.Ref]
		switch {
		case known && o.Remains == nil:
			found[o.Ref] = f
		case stayed.Has(o.Owner) && (o.Remains == nil || why == reason.Waiting), o.Remains == nil && r.goesAnyway(o.Ref):
		default:
			f = cmp.Or(byReason[why], madeAtRunTime)
			if f.reason = why; o.Remains != nil {
				f.cause += " Last seen: " + o.Remains.Detail + "."
			}
			found[o.Ref] = f
		}
	}
	return found
}

// made reports whether the object is the release's. The engine also mentions objects of others that resemble it.
func (r *rendering) made(o engine.Outcome, namespace string) bool {
	others := []reason.Reason{reason.OtherRelease, reason.OtherDeployer, reason.LiveOwner, reason.InUse}
	if o.Kind == kube.Namespace && o.Name == namespace {
		return false
	}
	return o.Namespace == namespace || o.Fate != plan.Kept || !slices.Contains(others, o.Reason) ||
		slices.ContainsFunc(r.all(), func(rendered object) bool { return rendered.standsFor(o.Ref) })
}

// addUnlisted adds the ownerless objects in the release's namespace that the engine had no word on.
// The namespace was new, so they need no proof.
func (left leftovers) addUnlisted(world *facts.World, outcomes []engine.Outcome, release *inventory.Inventory) {
	dependents := sets.New[types.UID]()
	for _, o := range outcomes {
		if o.Owner != "" {
			dependents.Insert(o.UID)
		}
	}
	for o := range world.Objects() {
		_, listed := left[o.Ref]
		if !listed && o.Namespace == release.Namespace && len(o.Owners) == 0 && !dependents.Has(o.UID) && !o.Deleting() &&
			!kube.EveryNamespaceHas(o) && !release.Records.Has(o.Ref) && !release.Lists(o.Ref) {
			left[o.Ref] = finding{reason.Unproven, madeAtRunTime.cause, madeAtRunTime.cure}
		}
	}
}
