package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// descendant proves what an owner that the plan removed has left behind. The dependents of live
// owners need no proof of their own: settle follows them down.
func descendant(p *planner, o *Object) (Reason, bool) {
	if len(o.Owners) == 0 {
		return ReasonDescendant, p.endpointsOfGoneService(o) || p.tokenOfGoneAccount(o)
	}
	if despiteOwners(p.Traced[o.UID].Reason) {
		return "", false // losing one of its owners must not swap that proof for one that another owner voids
	}
	return ReasonDescendant, slices.ContainsFunc(o.Owners, func(owner Owner) bool {
		return p.traced(owner.UID) && p.Objects[owner.UID] == nil && p.ownerGone(o, owner)
	})
}

// impliedOwner returns the live object that a controller deletes this one with, though no owner
// reference says so: the Service of an Endpoints, or the ServiceAccount of a token.
func (p *planner) impliedOwner(o *Object) *Object {
	switch {
	case len(o.Owners) > 0:
		return nil
	case o.Kind == Endpoints:
		return p.byRef[Ref{Kind: Service, Namespace: o.Namespace, Name: o.Name}]
	case o.Kind == Secret:
		return p.Objects[types.UID(o.Annotations[serviceAccountUID])]
	}
	return nil
}

// FirstOwner returns the UID of an owner of the object, implied or not, if it has one.
func (p *Plan) FirstOwner(o *Object) types.UID {
	if implied := p.planner.impliedOwner(o); implied != nil {
		return implied.UID
	}
	if len(o.Owners) > 0 {
		return o.Owners[0].UID
	}
	return ""
}

func (p *planner) endpointsOfGoneService(o *Object) bool {
	if o.Kind != Endpoints {
		return false
	}
	service := Ref{Kind: Service, Namespace: o.Namespace, Name: o.Name}
	// Without a selector, the Endpoints of a Service that is long gone were made by hand.
	if p.byRef[service] == nil && !p.tracedRefs.Has(service) &&
		(p.Mode != Uninstall || !p.Release.Manifest[service].Latest || p.Release.Manifest[service].Selector == nil) {
		return false
	}
	return p.serviceGoes(service)
}

// serviceGoes reports whether the Service is the task's, and is going or gone.
func (p *planner) serviceGoes(ref Ref) bool {
	if live := p.byRef[ref]; live != nil {
		return p.goes(live.UID)
	}
	ours := p.tracedRefs.Has(ref) || (p.Release != nil && p.Release.Lists(ref) && p.listedBy[ref] == nil)
	return ours && p.Complete(ref.Scope())
}

func (p *planner) tokenOfGoneAccount(o *Object) bool {
	account := types.UID(o.Annotations[serviceAccountUID])
	return o.Kind == Secret && account != "" && (p.goes(account) || (p.traced(account) && p.Gone.Has(account)))
}
