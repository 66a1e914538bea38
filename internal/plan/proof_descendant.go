package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// descendant proves what an owner that the plan removed has left behind. The dependents of live
// owners need no proof of their own: settle follows them down.
func descendant(v view, o *Object) (Proof, bool) {
	if len(o.Owners) == 0 {
		return ProofDescendant, endpointsOfGoingService(v, o) || tokenOfGoingAccount(v, o)
	}
	if v.traceOf(o.UID).Proof.ignoresOwners() {
		return NoProof, false // it keeps that proof, as this one would be void while another owner stays
	}
	return ProofDescendant, slices.ContainsFunc(o.Owners, func(owner Owner) bool {
		return v.traced(owner.UID) && v.byUID(owner.UID) == nil && v.ownerGone(o, owner)
	})
}

// impliedOwner returns the live object that a controller deletes this one with, though no owner
// reference says so: the Service of an Endpoints, or the ServiceAccount of a token.
func impliedOwner(v view, o *Object) *Object {
	switch {
	case len(o.Owners) > 0:
		return nil
	case o.Kind == Endpoints:
		return v.byName(serviceOf(o))
	case o.Kind == Secret:
		return v.byUID(types.UID(o.Annotations[serviceAccountUID]))
	}
	return nil
}

// FirstOwner returns the UID of an owner of the object, implied or not, if it has one.
func (p *Plan) FirstOwner(o *Object) types.UID {
	if implied := impliedOwner(p.planner, o); implied != nil {
		return implied.UID
	}
	if len(o.Owners) > 0 {
		return o.Owners[0].UID
	}
	return ""
}

func serviceOf(endpoints *Object) Ref {
	return Ref{Kind: Service, Namespace: endpoints.Namespace, Name: endpoints.Name}
}

func endpointsOfGoingService(v view, o *Object) bool {
	if o.Kind != Endpoints {
		return false
	}
	_, traced := v.traceByName(serviceOf(o))
	return (traced || v.byName(serviceOf(o)) != nil) && serviceGoes(v, serviceOf(o))
}

// endpointsOfListedService proves the Endpoints of a Service in the latest manifest that had gone
// before this run. The Service must have a selector: without one, its Endpoints were made by hand.
func endpointsOfListedService(v view, o *Object) (Proof, bool) {
	if o.Kind != Endpoints || len(o.Owners) > 0 {
		return NoProof, false
	}
	listing := v.release().Manifest[serviceOf(o)]
	return ProofDescendant, listing.Latest && listing.Selector != nil && serviceGoes(v, serviceOf(o))
}

// serviceGoes reports whether the Service is the task's, and is going or gone.
func serviceGoes(v view, ref Ref) bool {
	if live := v.byName(ref); live != nil {
		return v.goes(live.UID)
	}
	_, traced := v.traceByName(ref)
	ours := traced || (v.release().Lists(ref) && v.listedByOther(ref) == nil)
	return ours && v.complete(ref.Namespace, Service)
}

func tokenOfGoingAccount(v view, o *Object) bool {
	account := types.UID(o.Annotations[serviceAccountUID])
	return o.Kind == Secret && account != "" && (v.goes(account) || (v.traced(account) && v.seenToGo(account)))
}
