package facts

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// userKinds says which built-in kinds can refer to an object of each kind. Unless all of them can be listed, nobody can
// say that it is unused.
var userKinds = map[kube.Kind][]kube.Kind{
	kube.ConfigMap: kube.WorkloadKinds, kube.ServiceAccount: kube.WorkloadKinds, kube.Claim: kube.WorkloadKinds, kube.Job: kube.WorkloadKinds, kube.Lease: kube.WorkloadKinds,
	kube.PriorityClass: kube.WorkloadKinds, kube.RuntimeClass: kube.WorkloadKinds,
	kube.Secret:       append([]kube.Kind{kube.Ingress, kube.ServiceAccount}, kube.WorkloadKinds...),
	kube.Service:      append([]kube.Kind{kube.Ingress}, kube.WorkloadKinds...),
	kube.Role:         {kube.RoleBinding},
	kube.ClusterRole:  {kube.RoleBinding, kube.ClusterRoleBinding},
	kube.Volume:       {kube.Claim},
	kube.StorageClass: {kube.Claim, kube.StatefulSet},
	kube.IngressClass: {kube.Ingress},
}

// UserScopes returns the listings that must be read before the target can be called unused.
func UserScopes(target kube.Ref) []kube.Scope {
	var scopes []kube.Scope
	for _, kind := range userKinds[target.Kind] {
		scopes = append(scopes, kube.Scope{Kind: kind, Namespace: target.Namespace})
	}
	return scopes
}

// usedByCustomKinds are the kinds that custom resources commonly name.
var usedByCustomKinds = []kube.Kind{kube.Secret, kube.ConfigMap, kube.ServiceAccount, kube.Claim, kube.Service}

// furtherUserScopes returns the listings whose objects count as users too, as far as they can be read.
func (f *Facts) furtherUserScopes(target kube.Ref) []kube.Scope {
	var scopes []kube.Scope
	if target.Namespace == "" || userKinds[target.Kind] == nil {
		return nil
	}
	if slices.Contains(usedByCustomKinds, target.Kind) {
		scopes = append(scopes, kube.Scope{Kind: kube.PodTemplate, Namespace: target.Namespace}, kube.Scope{Kind: kube.Role, Namespace: target.Namespace})
		for kind, served := range f.Cluster.Served() {
			if kube.Custom(kind) && served.Namespaced && !served.ByName {
				scopes = append(scopes, kube.Scope{Kind: kind, Namespace: target.Namespace})
			}
		}
	}
	// An argument such as --service=kube-system/kubelet names an object from afar.
	if home := f.Release.Namespace; home != "" && home != target.Namespace && slices.Contains(kube.NamedByBareWord, target.Kind) {
		scopes = append(scopes, kube.Scope{Kind: kube.Deployment}, kube.Scope{Kind: kube.StatefulSet}, kube.Scope{Kind: kube.DaemonSet})
	}
	return scopes
}
