package kube

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Rights works out what ServiceAccounts may do from RBAC objects. Asking the API server would not do:
// a hook's ServiceAccount and its bindings have usually been deleted by the time of the uninstall.
type Rights struct {
	bindings []Described
	roles    map[Ref][]rbacv1.PolicyRule
}

// Request is a use of a kind, on one object or, with no name, on any.
type Request struct {
	Verbs     []string // any of them
	Resource  string   // plural.group
	Namespace string   // empty at cluster scope
	Name      string
}

var UpdateVerbs = []string{"update", "patch"}

func RightsOf(objects []Described) Rights {
	r := Rights{roles: map[Ref][]rbacv1.PolicyRule{}}
	for _, d := range objects {
		if d.Binding != nil {
			r.bindings = append(r.bindings, d)
		} else if d.Kind == Role || d.Kind == ClusterRole {
			r.roles[d.Ref] = append(r.roles[d.Ref], d.Rules...)
		}
	}
	return r
}

// Role returns where the binding's role is.
func (d Described) Role() Ref {
	role := d.Binding.Role
	if role.Kind == Role {
		role.Namespace = d.Namespace
	}
	return role
}

// Binds reports whether the binding is for one of the ServiceAccounts, by its name or by a group.
func (d Described) Binds(accounts ...Ref) bool {
	return slices.ContainsFunc(accounts, func(account Ref) bool {
		return slices.ContainsFunc(d.Binding.Subjects, func(subject rbacv1.Subject) bool {
			switch subject.Kind {
			case rbacv1.ServiceAccountKind:
				return subject.Name == account.Name && cmp.Or(subject.Namespace, d.Namespace) == account.Namespace
			case rbacv1.GroupKind:
				return slices.Contains([]string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + account.Namespace}, subject.Name)
			}
			return subject.Name == "system:serviceaccount:"+account.Namespace+":"+account.Name
		})
	})
}

// Applies reports whether the binding is for one of the accounts, and holds where the request is made.
func (d Described) Applies(asked Request, accounts []Ref) bool {
	return (d.Namespace == "" || d.Namespace == asked.Namespace) && d.Binds(accounts...)
}

// Allow tells whether one of the accounts may make the request. A role whose rules are not at hand may allow anything.
func (r Rights) Allow(asked Request, accounts ...Ref) Fact {
	answer := No
	for _, binding := range r.bindings {
		if !binding.Applies(asked, accounts) {
			continue
		}
		rules, atHand := r.roles[binding.Role()]
		if slices.ContainsFunc(rules, asked.allowedBy) {
			return Yes
		} else if !atHand {
			answer = Unknown
		}
	}
	return answer
}

func (asked Request) allowedBy(rule rbacv1.PolicyRule) bool {
	named := len(rule.ResourceNames) == 0 || asked.Name == "" || slices.Contains(rule.ResourceNames, asked.Name)
	return named && Covers(rule, asked.Resource) && slices.ContainsFunc(asked.Verbs, func(verb string) bool { return HasOrAll(rule.Verbs, verb) })
}

// RunsAs returns the ServiceAccount that the object's pods run as.
func (d Described) RunsAs() Ref {
	return Ref{Kind: ServiceAccount, Namespace: d.Home, Name: d.Account}
}

func IsBinding(kind Kind) bool { return kind == RoleBinding || kind == ClusterRoleBinding }

// BindsAny reports whether any role is given to anyone.
func (r Rights) BindsAny() bool { return len(r.bindings) > 0 }

// With returns the rights with more bindings, and with what rulesOf says of the roles that bear on the request.
func (r Rights) With(bindings []Described, asked Request, accounts []Ref, rulesOf func(role Ref) []rbacv1.PolicyRule) Rights {
	more := Rights{bindings: slices.Concat(r.bindings, bindings), roles: map[Ref][]rbacv1.PolicyRule{}}
	for _, binding := range more.bindings {
		if role := binding.Role(); binding.Applies(asked, accounts) {
			more.roles[role] = slices.Concat(r.roles[role], rulesOf(role))
		}
	}
	return more
}
