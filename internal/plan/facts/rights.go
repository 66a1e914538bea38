package facts

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// May tells whether one of the accounts may make the request, by the release's stored RBAC or else by the cluster's.
func (f *Facts) May(asked kube.Request, accounts ...kube.Ref) kube.Fact {
	if stored := f.Release.Rights().Allow(asked, accounts...); stored == kube.Yes || len(accounts) == 0 {
		return stored
	}
	unknown := false
	scopes := []kube.Scope{{Kind: kube.ClusterRoleBinding}}
	if asked.Namespace != "" {
		scopes = append(scopes, kube.Scope{Kind: kube.RoleBinding, Namespace: asked.Namespace})
	}
	var live []kube.Described
	for _, scope := range scopes {
		f.Cluster.Ask(scope)
		unknown = unknown || !f.Cluster.Listed(scope)
		for _, o := range f.Cluster.In(scope) {
			if !f.Cluster.SpecKnown(o) {
				unknown = true
			} else if o.Spec.Binding != nil {
				live = append(live, o.Described())
			}
		}
	}
	known := f.Release.Rights().With(live, asked, accounts, func(role kube.Ref) []rbacv1.PolicyRule {
		rules, read := f.liveRules(role)
		unknown = unknown || !read
		return rules
	})
	if answer := known.Allow(asked, accounts...); answer == kube.Yes || !unknown {
		return answer
	}
	return kube.Unknown
}

// liveRules returns what a role in the cluster allows, and whether that is known. A role that does not exist allows nothing.
func (f *Facts) liveRules(ref kube.Ref) (rules []rbacv1.PolicyRule, known bool) {
	f.Cluster.Ask(ref.Scope())
	switch role := f.Cluster.ByName(ref); {
	case role == nil:
		return nil, f.Cluster.Listed(ref.Scope())
	case f.Cluster.SpecKnown(role):
		return role.Spec.Rules, true
	}
	return nil, false
}
