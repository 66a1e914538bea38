package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// fewSpecs is the number of objects in one listing up to which they are read in full one by one.
const fewSpecs = 3

// readSpecs reads objects in full, and reports whether it tried any. CRDs are read by name however many
// they are, because a listing of them all can be tens of megabytes.
func (v *View) readSpecs(ctx context.Context, uids sets.Set[types.UID]) bool {
	asked, groups := uids.Difference(v.unreadSpecs), map[plan.Scope][]plan.Ref{}
	for uid := range asked {
		if o := v.Objects[uid]; o != nil && o.Spec == nil {
			groups[o.Scope()] = append(groups[o.Scope()], o.Ref)
		}
	}
	spread := map[plan.Kind]int{}
	for scope := range groups {
		spread[scope.Kind]++
	}
	var single []plan.Ref
	listings := sets.New[plan.Scope]()
	for scope, refs := range groups {
		switch everywhere := (plan.Scope{Kind: scope.Kind}); {
		case spread[scope.Kind] > plan.ManyNamespaces && v.Read.Has(everywhere):
			listings.Insert(everywhere)
		case len(refs) > fewSpecs && scope.Kind != plan.CRD && v.Complete(scope):
			listings.Insert(scope)
		default:
			single = append(single, refs...)
		}
	}
	v.list(ctx, listings.UnsortedList(), func(plan.Kind) Depth { return Whole })
	for i, found := range Each(v.client, single, func(ref plan.Ref) lookup { return v.readWhole(ctx, ref) }) {
		if found.err == nil {
			v.Replace(single[i], found.object)
		} else if !v.noteOutage(single[i].Kind, found.err) && ctx.Err() == nil && !plan.Custom(single[i].Kind) {
			v.Lookups[single[i].Scope()] = found.err
		}
	}
	for uid := range asked {
		if o := v.Objects[uid]; o != nil && o.Spec == nil && v.outage == nil {
			v.unreadSpecs.Insert(uid)
		}
	}
	return asked.Len() > 0
}

// readWhole falls back on a listing, because a role can allow list and not get, as the watcher's does.
func (v *View) readWhole(ctx context.Context, ref plan.Ref) lookup {
	object, err := v.client.Get(ctx, ref, Whole)
	if Forbidden(err) && v.Complete(ref.Scope()) {
		object, err = v.client.Find(ctx, ref)
	}
	return lookup{object, err}
}

// keepSpec gives an object of which only the metadata was read the Spec that it had, if that cannot have changed.
func keepSpec(o, known *plan.Object) {
	if o.Spec == nil && known != nil &&
		(o.Kind == plan.Pod || o.ResourceVersion == known.ResourceVersion || (o.Generation != 0 && o.Generation == known.Generation)) {
		o.Spec = known.Spec
	}
}
