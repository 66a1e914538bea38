package rule

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// UnknownKindNeedsItsOperator holds back the operator of the release's custom resources that cannot be read. Any of
// them may have a finalizer, and the operator may also be what serves their API or converts their versions.
var UnknownKindNeedsItsOperator = Need{
	Name: "UnknownKindNeedsItsOperator",
	Doc:  "An operator stays while the release's custom resources cannot be read.",
	Finds: func(f *facts.Facts, going []Going) []Hold {
		var needs []Hold
		for _, ref := range f.UnknownResources() {
			resource := kube.LikelyResource(ref.Kind, f.Cluster.TypeOf(ref.Kind))
			first := &kube.Object{Ref: ref, UID: kube.PlaceholderUID(ref)}
			// With --allow-collateral, the delete of a CRD is what removes the objects.
			if definition := f.Cluster.ByName(kube.Ref{Kind: kube.CRD, Name: resource}); definition != nil && f.Run.AllowCollateral &&
				slices.ContainsFunc(going, func(verdict Going) bool { return verdict.Object == definition && verdict.Early }) {
				first = definition
			}
			needed := support(f, going, operatorsOf(f, going, ref.Scope(), resource))
			for _, verdict := range going {
				if kube.ServesGroup(verdict.Ref, ref.Kind.Group) {
					needed = append(needed, verdict.Object)
				}
			}
			needs = append(needs, Hold{First: []*kube.Object{first}, Needed: needed, Why: resource + " cannot be read, and it may be needed to remove them"})
		}
		return needs
	},
}

// operatorsOf is mayLift, or every workload if the release serves the API. Nothing may be known of the kind, as when its
// CRD is gone and a tenant may not check that. Then it takes a known right to update it, or no workload could ever go.
func operatorsOf(f *facts.Facts, going []Going, scope kube.Scope, resource string) []*kube.Object {
	serves := f.Release.ServesGroup(scope.Kind.Group)
	if !serves && f.Cluster.TypeOf(scope.Kind).Resource != "" {
		return mayLift(f, going, scope, kube.UpdateVerbs)
	}
	mayUpdate := func(o *kube.Object) bool {
		if !f.Cluster.SpecKnown(o) {
			return true
		}
		return f.May(kube.Request{Verbs: kube.UpdateVerbs, Resource: resource, Namespace: scope.Namespace}, o.Described().RunsAs()) == kube.Yes
	}
	var workloads []*kube.Object
	for _, verdict := range going {
		if o := verdict.Object; kube.IsWorkload(o.Kind) && !o.Deleting() && verdict.Early && (serves || mayUpdate(o)) {
			workloads = append(workloads, o)
		}
	}
	return workloads
}
