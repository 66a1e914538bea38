package verify

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/plan"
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
		reason := o.Reason
		if o.Remains != nil {
			reason = o.Remains.Reason
		} else if reason == plan.ReasonRequested { // a webhook configuration: nothing else is asked for
			reason = plan.ReasonDeadBackend
		}
		f, known := foreseen[o.Ref]
		switch {
		case known && o.Remains == nil:
			found[o.Ref] = f
		case stayed.Has(o.Owner) && (o.Remains == nil || reason == plan.ReasonWaiting), o.Remains == nil && r.goesAnyway(o.Ref):
		default:
			f = cmp.Or(byReason[reason], madeAtRunTime)
			if f.reason = reason; o.Remains != nil {
				f.cause += " Last seen: " + o.Remains.Detail + "."
			}
			found[o.Ref] = f
		}
	}
	return found
}

// made reports whether the object is the release's. The engine also mentions objects of others that resemble it.
func (r *rendering) made(o engine.Outcome, namespace string) bool {
	others := []plan.Reason{plan.ReasonOtherRelease, plan.ReasonOtherDeployer, plan.ReasonLiveOwner, plan.ReasonInUse}
	if o.Kind == plan.Namespace && o.Name == namespace {
		return false
	}
	return o.Namespace == namespace || o.Fate != plan.Kept || !slices.Contains(others, o.Reason) ||
		slices.ContainsFunc(r.all(), func(rendered object) bool { return rendered.standsFor(o.Ref) })
}

// addUnlisted adds the ownerless objects in the release's namespace that the engine had no word on.
// The namespace was new, so they need no proof.
func (left leftovers) addUnlisted(world *plan.World, outcomes []engine.Outcome, release *plan.Inventory) {
	dependents := sets.New[types.UID]()
	for _, o := range outcomes {
		if o.Owner != "" {
			dependents.Insert(o.UID)
		}
	}
	for _, o := range world.Objects {
		_, listed := left[o.Ref]
		if !listed && o.Namespace == release.Namespace && len(o.Owners) == 0 && !dependents.Has(o.UID) && !o.Deleting() &&
			!plan.EveryNamespaceHas(o) && !release.Records.Has(o.Ref) && !release.Lists(o.Ref) {
			left[o.Ref] = finding{plan.ReasonUnproven, madeAtRunTime.cause, madeAtRunTime.cure}
		}
	}
}
