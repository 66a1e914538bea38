package rule

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// support returns the workloads with all that they need in order to go on working: their owners, their
// ServiceAccounts and RBAC, their configuration and their Services.
func support(f *facts.Facts, going []Going, workloads []*kube.Object) []*kube.Object {
	if len(workloads) == 0 {
		return nil
	}
	needed := slices.Clone(workloads)
	var accounts []kube.Ref
	blind := false // a workload could not be read, so it may need anything
	namespaces, seen := sets.New[string](), sets.New[types.UID]()
	for i := 0; i < len(needed); i++ {
		o := needed[i]
		if seen.Has(o.UID) {
			continue
		}
		seen.Insert(o.UID)
		needed = append(needed, f.Cluster.LiveOwners(o)...)
		if !kube.IsWorkload(o.Kind) {
			continue
		}
		namespaces.Insert(o.Namespace)
		if !f.Cluster.SpecKnown(o) {
			blind = true
		} else if account := o.Described().RunsAs(); !slices.Contains(accounts, account) {
			accounts = append(accounts, account)
		}
	}
	roles := sets.New[kube.Ref]()
	for _, verdict := range going {
		if o := verdict.Object; kube.IsBinding(o.Kind) && (blind || !f.Cluster.SpecKnown(o) || (o.Spec.Binding != nil && o.Described().Binds(accounts...))) {
			if needed = append(needed, o); o.Spec != nil && o.Spec.Binding != nil {
				roles.Insert(o.Described().Role())
			} else {
				blind = true
			}
		}
	}
	for _, verdict := range going {
		o := verdict.Object
		var wanted bool
		switch o.Kind {
		case kube.Role:
			wanted = roles.Has(o.Ref)
		case kube.ClusterRole: // a role that is bound may aggregate this one
			wanted = roles.Has(o.Ref) || (roles.Len() > 0 && aggregated(o))
		case kube.ServiceAccount:
			wanted = slices.Contains(accounts, o.Ref)
		case kube.Service:
			selector := f.Release.Manifest[o.Ref].Selector
			wanted = selector != nil && slices.ContainsFunc(workloads, func(pod *kube.Object) bool {
				return pod.Kind == kube.Pod && pod.Namespace == o.Namespace && selector.Matches(pod.Labels)
			})
		case kube.NetworkPolicy:
			wanted = namespaces.Has(o.Namespace)
		case kube.CRD, kube.APIService, kube.IngressClass, kube.StorageClass, kube.CSIDriver, kube.PriorityClass:
			wanted = true
		case kube.Secret, kube.ConfigMap, kube.Claim:
			wanted = anyPointsAt(f, workloads, o) || (o.Kind != kube.Claim && mayRead(f, accounts, o))
		default:
			continue
		}
		if wanted || blind {
			needed = append(needed, o)
			needed = append(needed, f.Cluster.LiveOwners(o)...)
		}
	}
	return needed
}

func anyPointsAt(f *facts.Facts, users []*kube.Object, o *kube.Object) bool {
	return slices.ContainsFunc(users, func(user *kube.Object) bool { return f.Names(user, o) })
}

// mayRead covers the configuration that an operator reads through the API, and does not mount.
func mayRead(f *facts.Facts, accounts []kube.Ref, o *kube.Object) bool {
	return f.May(kube.Request{Verbs: []string{"get", "list", "watch"}, Resource: f.Cluster.TypeOf(o.Kind).Resource, Namespace: o.Namespace, Name: o.Name}, accounts...) != kube.No
}

func aggregated(role *kube.Object) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(role.Labels)), func(key string) bool { return strings.Contains(key, "aggregate-to") })
}
