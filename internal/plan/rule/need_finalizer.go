package rule

import (
	"maps"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// FinalizerNeedsItsController holds back, for the objects that have another controller's finalizer,
// whatever may be needed to lift it. If no workload of the release can, none is held back, because the
// controller is then someone else's and may itself be waiting for the release's pods to go.
var FinalizerNeedsItsController = Need{
	Name: "FinalizerNeedsItsController",
	Doc:  "A controller, with its RBAC, configuration and CRD, stays until the objects that have its finalizer have gone.",
	Finds: func(f *facts.Facts, going []Going) []Hold {
		groups := map[kube.Scope][]*kube.Object{}
		for _, verdict := range going {
			if (verdict.Early || kube.IsStorage(verdict.Kind)) && f.GoesFirst(verdict.Object) {
				groups[verdict.Scope()] = append(groups[verdict.Scope()], verdict.Object)
			}
		}
		var needs []Hold
		for _, scope := range slices.SortedFunc(maps.Keys(groups), func(a, b kube.Scope) int {
			return strings.Compare(a.Kind.String()+a.Namespace, b.Kind.String()+b.Namespace)
		}) {
			first := groups[scope]
			needed := support(f, going, mayLift(f, going, scope, kube.UpdateVerbs))
			if definition := f.Cluster.ByName(kube.Ref{Kind: kube.CRD, Name: f.Cluster.TypeOf(scope.Kind).Resource}); definition != nil {
				needed = append(needed, definition)
			}
			needs = append(needs, Hold{First: first, Needed: append(needed, credentialsOf(f, going, first)...), Why: "it may be needed to lift that object's finalizer"})
		}
		return needs
	},
}

// mayLift returns the going workloads that may be the controller of the objects in the scope: those whose
// ServiceAccount has one of the verbs on them or, if the release ships their CRD or the rights cannot be told, all.
func mayLift(f *facts.Facts, going []Going, scope kube.Scope, verbs []string) []*kube.Object {
	resource := f.Cluster.TypeOf(scope.Kind).Resource
	ships := f.Release.Lists(kube.Ref{Kind: kube.CRD, Name: resource})
	answers := map[kube.Ref]bool{}
	var workloads []*kube.Object
	for _, verdict := range going {
		o := verdict.Object
		if !kube.IsWorkload(o.Kind) || o.Deleting() || !verdict.Early {
			continue
		}
		if f.Cluster.SpecKnown(o) && !ships {
			account := o.Described().RunsAs()
			if _, asked := answers[account]; !asked {
				answers[account] = f.May(kube.Request{Verbs: verbs, Resource: resource, Namespace: scope.Namespace}, account) != kube.No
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
func credentialsOf(f *facts.Facts, going []Going, objects []*kube.Object) []*kube.Object {
	var named []*kube.Object
	for _, verdict := range going {
		if verdict.Kind != kube.Secret && verdict.Kind != kube.ConfigMap {
			continue
		}
		used := false
		for _, o := range objects { // no early end: each one that is unread leaves its question
			used = (kube.Custom(o.Kind) && f.Cluster.SpecKnown(o) && f.Names(o, verdict.Object)) || used
		}
		if used {
			named = append(named, verdict.Object)
		}
	}
	return named
}
