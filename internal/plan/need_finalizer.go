package plan

import (
	"maps"
	"slices"
	"strings"
)

// finalizerNeedsItsController holds back, for the objects that have another controller's finalizer,
// whatever may be needed to lift it. If no workload of the release can, none is held back, because the
// controller is then someone else's and may itself be waiting for the release's pods to go.
func finalizerNeedsItsController(v view, going []*Verdict) []need {
	groups := map[Scope][]*Object{}
	for _, verdict := range going {
		if (verdict.Stage <= Rest || isStorage(verdict.Kind)) && goesFirst(v, verdict.Object) {
			groups[verdict.Scope()] = append(groups[verdict.Scope()], verdict.Object)
		}
	}
	var needs []need
	for _, scope := range slices.SortedFunc(maps.Keys(groups), func(a, b Scope) int { return strings.Compare(a.Kind.String()+a.Namespace, b.Kind.String()+b.Namespace) }) {
		first := groups[scope]
		needed := support(v, going, mayLift(v, going, scope, updateVerbs))
		if definition := v.byName(Ref{Kind: CRD, Name: v.typeOf(scope.Kind).Resource}); definition != nil {
			needed = append(needed, definition)
		}
		needs = append(needs, need{first: first, needed: append(needed, credentialsOf(v, going, first)...), why: "it may be needed to lift that object's finalizer"})
	}
	return needs
}

// goesFirst reports whether the object has a finalizer that a controller must lift. One that has been
// created during the run does not count, or an operator that keeps making it would never be removed.
func goesFirst(v view, o *Object) bool {
	return o.AwaitsController() && !o.Created.After(v.began())
}

// mayLift returns the going workloads that may be the controller of the objects in the scope: those whose
// ServiceAccount has one of the verbs on them or, if the release ships their CRD or the rights cannot be told, all.
func mayLift(v view, going []*Verdict, scope Scope, verbs []string) []*Object {
	resource := v.typeOf(scope.Kind).Resource
	ships := v.release().Lists(Ref{Kind: CRD, Name: resource})
	answers := map[Ref]bool{}
	var workloads []*Object
	for _, verdict := range going {
		o := verdict.Object
		if !isWorkload(o.Kind) || o.Deleting() || verdict.Stage > Rest {
			continue
		}
		if v.specKnown(o) && !ships {
			account := o.described().account()
			if _, asked := answers[account]; !asked {
				answers[account] = v.may(request{verbs: verbs, resource: resource, namespace: scope.Namespace}, account) != No
			}
			if !answers[account] {
				continue
			}
		}
		workloads = append(workloads, o)
	}
	return workloads
}

// credentialsOf returns the going Secrets and ConfigMaps that custom resources name. Whoever their
// controller is, it may need those to clean up, as it needs a cloud's credentials to delete a bucket.
func credentialsOf(v view, going []*Verdict, objects []*Object) []*Object {
	var named []*Object
	for _, verdict := range going {
		if verdict.Kind != Secret && verdict.Kind != ConfigMap {
			continue
		}
		used := false
		for _, o := range objects { // no early end: each one that is unread leaves its question
			used = (Custom(o.Kind) && v.specKnown(o) && points(v, o.described(), verdict.Object) != doesNotPoint) || used
		}
		if used {
			named = append(named, verdict.Object)
		}
	}
	return named
}

// PostDeleteHookMayLift reports whether a post-delete hook has the right to lift the finalizer that the
// object waits for. Some charts remove their operator's finalizers in that way.
func (p *Plan) PostDeleteHookMayLift(o *Object) bool {
	planner := p.planner
	update := request{verbs: updateVerbs, resource: planner.Types[o.Kind].Resource, namespace: o.Namespace}
	return slices.ContainsFunc(planner.stored(), func(d described) bool {
		hook, named := planner.Release.Hooks[d.Ref]
		if !named {
			hook = planner.Release.GeneratedHooks[d.Ref]
		}
		if !hook.PostDelete || d.Account == "" {
			return false
		}
		return planner.storedRights().allow(update, d.account()) != No
	})
}
