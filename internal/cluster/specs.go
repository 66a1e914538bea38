package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// fewSpecs is the number of objects in one listing up to which they are read in full one by one.
const fewSpecs = 3

// readSpecs reads objects in full, and reports whether it tried any. CRDs are read by name however many
// they are, because a listing of them all can be tens of megabytes.
func (v *View) readSpecs(ctx context.Context, uids sets.Set[types.UID]) bool {
	asked, groups := uids.Difference(v.unreadSpecs), map[kube.Scope][]kube.Ref{}
	for uid := range asked {
		if o := v.Object(uid); o != nil && o.Spec == nil {
			if shared := withSharedSpec(ctx, o); shared.Spec != nil {
				v.Put(shared)
			} else {
				groups[o.Scope()] = append(groups[o.Scope()], o.Ref)
			}
		}
	}
	spread := map[kube.Kind]int{}
	for scope := range groups {
		spread[scope.Kind]++
	}
	var single []kube.Ref
	listings := sets.New[kube.Scope]()
	for scope, refs := range groups {
		switch everywhere := (kube.Scope{Kind: scope.Kind}); {
		case spread[scope.Kind] > plan.ManyNamespaces && v.Read.Has(everywhere):
			listings.Insert(everywhere)
		case len(refs) > fewSpecs && scope.Kind != kube.CRD && v.Complete(scope):
			listings.Insert(scope)
		default:
			single = append(single, refs...)
		}
	}
	v.list(ctx, listings.UnsortedList(), func(kube.Kind) Depth { return Whole })
	for i, found := range Each(v.client, single, func(ref kube.Ref) lookup { return v.readWhole(ctx, ref) }) {
		if found.err == nil {
			v.Replace(single[i], found.object)
		} else if !v.noteOutage(single[i].Kind, found.err) && ctx.Err() == nil && !kube.Custom(single[i].Kind) {
			v.Lookups[single[i].Scope()] = found.err
		}
	}
	for uid := range asked {
		if o := v.Object(uid); o != nil && o.Spec == nil && v.outage == nil {
			v.unreadSpecs.Insert(uid)
		}
	}
	return asked.Len() > 0
}

// readWhole falls back on a listing, because a role can allow list and not get, as the watcher's does.
func (v *View) readWhole(ctx context.Context, ref kube.Ref) lookup {
	object, err := v.client.Get(ctx, ref, Whole)
	if Forbidden(err) && v.Complete(ref.Scope()) {
		object, err = v.client.Find(ctx, ref)
	}
	return lookup{object, err}
}

// withKnownSpec returns the object with what an earlier read in full has shown, if that cannot have changed. If nothing has,
// it returns the earlier one, so that what has been worked out about that still holds.
func withKnownSpec(o, known *kube.Object) *kube.Object {
	switch {
	case o.Spec != nil, known == nil || known.Kind != o.Kind:
		return o
	case o.ResourceVersion == known.ResourceVersion && !kube.Custom(o.Kind): // an aggregated API need not count versions
		return known
	case known.Spec == nil, o.Kind != kube.Pod && (o.Generation == 0 || o.Generation != known.Generation):
		return o
	}
	o = new(*o)
	o.Spec, o.Mounts, o.Set = known.Spec, known.Mounts, known.Set // a pod's volumes never change
	return o
}
