package release

import (
	"encoding/json"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// What controllers keep their locks and generated passwords in.
var scratchKinds = map[string]kube.Kind{
	"secrets": kube.Secret, "configmaps": kube.ConfigMap, "leases": {Group: "coordination.k8s.io", Kind: "Lease"},
}

// writtenBy returns the objects that a Role lets its holder write, by name. RBAC cannot limit a
// create to names, so the right to create the kind and to read the name counts too.
func writtenBy(rawRules json.RawMessage) []kube.Ref {
	var rules []rbacv1.PolicyRule
	if json.Unmarshal(rawRules, &rules) != nil {
		return nil
	}
	var refs []kube.Ref
	for resource, kind := range scratchKinds {
		allows := func(rule rbacv1.PolicyRule, verbs ...string) bool {
			return slices.Contains(rule.Resources, resource) && slices.ContainsFunc(rule.Verbs, func(verb string) bool { return slices.Contains(verbs, verb) })
		}
		creates := slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool { return allows(rule, "create") })
		for _, rule := range rules {
			if allows(rule, "update", "patch", rbacv1.VerbAll) || (creates && allows(rule, "get")) {
				for _, name := range rule.ResourceNames {
					refs = append(refs, kube.Ref{Kind: kind, Name: name})
				}
			}
		}
	}
	return refs
}
