package plan

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
)

// unknownKindNeedsItsOperator holds back the operator of the release's custom resources that cannot be read. Any of
// them may have a finalizer, and the operator may also be what serves their API or converts their versions.
func unknownKindNeedsItsOperator(v view, going []*Verdict) []need {
	var needs []need
	for _, ref := range v.unknownResources() {
		resource := likelyResource(ref.Kind, v.typeOf(ref.Kind))
		first := &Object{Ref: ref, UID: PlaceholderUID(ref)}
		// With --allow-collateral, the delete of a CRD is what removes the objects.
		if definition := v.byName(Ref{Kind: CRD, Name: resource}); definition != nil && v.options().AllowCollateral &&
			slices.ContainsFunc(going, func(verdict *Verdict) bool { return verdict.Object == definition && verdict.Stage <= Rest }) {
			first = definition
		}
		needed := support(v, going, operatorsOf(v, going, ref.Scope(), resource))
		for _, verdict := range going {
			if servesGroup(verdict.Ref, ref.Kind.Group) {
				needed = append(needed, verdict.Object)
			}
		}
		needs = append(needs, need{first: []*Object{first}, needed: needed, why: resource + " cannot be read, and it may be needed to remove them"})
	}
	return needs
}

// operatorsOf is mayLift, or every workload if the release serves the API. Nothing may be known of the kind, as when its
// CRD is gone and a tenant may not check that. Then it takes a known right to update it, or no workload could ever go.
func operatorsOf(v view, going []*Verdict, scope Scope, resource string) []*Object {
	serves := v.release().servesGroup(scope.Kind.Group)
	if !serves && v.typeOf(scope.Kind).Resource != "" {
		return mayLift(v, going, scope, updateVerbs)
	}
	mayUpdate := func(o *Object) bool {
		if !v.specKnown(o) {
			return true
		}
		return v.may(request{verbs: updateVerbs, resource: resource, namespace: scope.Namespace}, o.described().account()) == Yes
	}
	var workloads []*Object
	for _, verdict := range going {
		if o := verdict.Object; isWorkload(o.Kind) && !o.Deleting() && verdict.Stage <= Rest && (serves || mayUpdate(o)) {
			workloads = append(workloads, o)
		}
	}
	return workloads
}

// unknownResources returns one custom resource from each listing that the release needs and that could not be read.
func (p *planner) unknownResources() []Ref {
	first := map[Scope]Ref{}
	consider := func(ref Ref) {
		scope := ref.Scope()
		if !Custom(ref.Kind) || p.Complete(scope) || p.ByName.Has(scope) {
			return
		}
		if known, found := first[scope]; !found || ref.Compare(known) < 0 {
			first[scope] = ref
		}
	}
	for ref, listing := range p.Release.Manifest {
		if !listing.Keep {
			consider(ref)
		}
	}
	for ref, hook := range p.Release.Hooks {
		if hook.Ran && !hook.Keep {
			consider(ref)
		}
	}
	return slices.SortedFunc(maps.Values(first), Ref.Compare)
}

// likelyResource returns plural.group. For a kind of which nothing has been learnt, it forms the plural as most CRDs do.
func likelyResource(kind Kind, known Type) string {
	if known.Resource != "" {
		return known.Resource
	}
	plural, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
	return plural.GroupResource().String()
}

// servesGroup reports whether the object is an APIService for the API group.
func servesGroup(ref Ref, group string) bool {
	_, served, _ := strings.Cut(ref.Name, ".")
	return ref.Kind == APIService && served == group
}

func (r *Inventory) servesGroup(group string) bool {
	for ref := range r.Manifest {
		if servesGroup(ref, group) {
			return true
		}
	}
	return false
}
