package plan

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// support returns the workloads with all that they need in order to go on working: their owners, their
// ServiceAccounts and RBAC, their configuration and their Services.
func support(v view, going []*Verdict, workloads []*Object) []*Object {
	if len(workloads) == 0 {
		return nil
	}
	needed := slices.Clone(workloads)
	var accounts []Ref
	blind := false // a workload could not be read, so it may need anything
	namespaces, seen := sets.New[string](), sets.New[types.UID]()
	for i := 0; i < len(needed); i++ {
		o := needed[i]
		if seen.Has(o.UID) {
			continue
		}
		seen.Insert(o.UID)
		needed = append(needed, v.liveOwners(o)...)
		if !isWorkload(o.Kind) {
			continue
		}
		namespaces.Insert(o.Namespace)
		if !v.specKnown(o) {
			blind = true
		} else if account := o.described().account(); !slices.Contains(accounts, account) {
			accounts = append(accounts, account)
		}
	}
	roles := sets.New[Ref]()
	for _, verdict := range going {
		if o := verdict.Object; isBinding(o.Kind) && (blind || !v.specKnown(o) || (o.Spec.Binding != nil && o.described().binds(accounts...))) {
			if needed = append(needed, o); o.Spec != nil && o.Spec.Binding != nil {
				roles.Insert(o.described().role())
			} else {
				blind = true
			}
		}
	}
	for _, verdict := range going {
		o := verdict.Object
		var wanted bool
		switch o.Kind {
		case Role:
			wanted = roles.Has(o.Ref)
		case ClusterRole: // a role that is bound may aggregate this one
			wanted = roles.Has(o.Ref) || (roles.Len() > 0 && aggregated(o))
		case ServiceAccount:
			wanted = slices.Contains(accounts, o.Ref)
		case Service:
			selector := v.release().Manifest[o.Ref].Selector
			wanted = selector != nil && slices.ContainsFunc(workloads, func(pod *Object) bool {
				return pod.Kind == Pod && pod.Namespace == o.Namespace && selector.Matches(pod.Labels)
			})
		case NetworkPolicy:
			wanted = namespaces.Has(o.Namespace)
		case CRD, APIService, IngressClass, StorageClass, CSIDriver, PriorityClass:
			wanted = true
		case Secret, ConfigMap, Claim:
			wanted = anyPointsAt(v, workloads, o) || (o.Kind != Claim && mayRead(v, accounts, o))
		default:
			continue
		}
		if wanted || blind {
			needed = append(needed, o)
			needed = append(needed, v.liveOwners(o)...)
		}
	}
	return needed
}

func anyPointsAt(v view, users []*Object, o *Object) bool {
	return slices.ContainsFunc(users, func(user *Object) bool { return user.Spec != nil && points(v, user.described(), o) != doesNotPoint })
}

// mayRead covers the configuration that an operator reads through the API, and does not mount.
func mayRead(v view, accounts []Ref, o *Object) bool {
	return v.may(request{verbs: []string{"get", "list", "watch"}, resource: v.typeOf(o.Kind).Resource, namespace: o.Namespace, name: o.Name}, accounts...) != No
}

func isBinding(kind Kind) bool { return kind == RoleBinding || kind == ClusterRoleBinding }

func aggregated(role *Object) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(role.Labels)), func(key string) bool { return strings.Contains(key, "aggregate-to") })
}
