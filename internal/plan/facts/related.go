package facts

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// Related returns the objects for which a proof or a mention could hold. That spares a plan the other releases in its
// namespace. It errs towards more, and the planner's property tests check that no rule holds for any other object.
func (f *Facts) Related() []*kube.Object {
	world := f.Cluster.world
	if f.Release.Evidence == Nothing {
		return slices.Collect(world.Objects())
	}
	var related []*kube.Object
	seen := sets.New[types.UID]()
	add := func(objects ...*kube.Object) {
		for _, o := range objects {
			if o != nil && !seen.Has(o.UID) {
				seen.Insert(o.UID)
				related = append(related, o)
			}
		}
	}
	addEndpoints := func(service kube.Ref) {
		if service.Kind == kube.Service {
			add(world.Named(kube.Ref{Kind: kube.Endpoints, Namespace: service.Namespace, Name: service.Name})...)
		}
	}
	for _, found := range world.byUID {
		if found.unrelatedTo == f.Release {
			continue
		}
		if f.Release.mayBeTiedTo(found.Object) {
			add(found.Object)
		} else {
			found.unrelatedTo = f.Release
		}
	}
	for uid, trace := range world.Traced {
		add(world.Object(uid))
		add(world.dependents[uid]...)
		addEndpoints(trace.Ref)
	}
	for uid := range world.CreatedHooks {
		add(world.Object(uid))
	}
	for i := 0; i < len(related); i++ {
		add(world.dependents[related[i].UID]...)
		addEndpoints(related[i].Ref)
	}
	return related
}

// tiedByOthers are the kinds whose proofs and mentions rest on other objects, and need no sign on their own.
var tiedByOthers = []kube.Kind{kube.Claim, kube.Volume, kube.Lease, kube.Namespace, kube.CRD}

// mayBeTiedTo depends on nothing but the object and the inventory, so that its answer can be kept.
func (r *Release) mayBeTiedTo(o *kube.Object) bool {
	_, isHook := r.HookOf(o)
	tracking := kube.TrackingOf(o.Labels)
	switch {
	case isHook, r.Lists(o.Ref), r.AnnotatedOn(o), r.Written.Has(o.Ref), strings.HasPrefix(o.Name, r.Name),
		slices.Contains(tiedByOthers, o.Kind), len(o.Backends) > 0, o.Annotated(kube.ServiceAccountUID), o.Labels[track.LeftBy] == r.Name,
		kube.InstanceOf(o) == r.Name, tracking.Release == r.Name, r.Tracking.Has(tracking), r.Selects(o),
		o.Kind == kube.Endpoints && r.Lists(kube.ServiceOf(o)):
		return true
	case len(o.Owners) > 0:
		return slices.ContainsFunc(ownerRefs(o), func(owner kube.Ref) bool { return r.Lists(owner) || strings.HasPrefix(owner.Name, r.Name) })
	}
	return r.NoOlder(o) && (kube.HasProgram(o) || r.IsStray(o))
}
