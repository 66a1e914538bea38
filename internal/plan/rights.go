package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// rights works out what ServiceAccounts may do from RBAC objects. Asking the API server would not do:
// a hook's ServiceAccount and its bindings have usually been deleted by the time of the uninstall.
type rights struct {
	bindings []described
	roles    map[Ref][]rbacv1.PolicyRule
}

// request is a use of a kind, on one object or, with no name, on any.
type request struct {
	verbs     []string // any of them
	resource  string   // plural.group
	namespace string   // empty at cluster scope
	name      string
}

var updateVerbs = []string{"update", "patch"}

func rightsOf(objects []described) rights {
	r := rights{roles: map[Ref][]rbacv1.PolicyRule{}}
	for _, d := range objects {
		if d.Binding != nil {
			r.bindings = append(r.bindings, d)
		} else if d.Kind == Role || d.Kind == ClusterRole {
			r.roles[d.Ref] = append(r.roles[d.Ref], d.Rules...)
		}
	}
	return r
}

// role returns where the binding's role is.
func (d described) role() Ref {
	role := d.Binding.Role
	if role.Kind == Role {
		role.Namespace = d.Namespace
	}
	return role
}

// binds reports whether the binding is for one of the ServiceAccounts, by its name or by a group.
func (d described) binds(accounts ...Ref) bool {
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

// applies reports whether the binding is for one of the accounts, and holds where the request is made.
func (d described) applies(asked request, accounts []Ref) bool {
	return (d.Namespace == "" || d.Namespace == asked.namespace) && d.binds(accounts...)
}

// allow tells whether one of the accounts may make the request. A role whose rules are not at hand may allow anything.
func (r rights) allow(asked request, accounts ...Ref) Fact {
	answer := No
	for _, binding := range r.bindings {
		if !binding.applies(asked, accounts) {
			continue
		}
		rules, atHand := r.roles[binding.role()]
		if slices.ContainsFunc(rules, asked.allowedBy) {
			return Yes
		} else if !atHand {
			answer = Unknown
		}
	}
	return answer
}

func (asked request) allowedBy(rule rbacv1.PolicyRule) bool {
	named := len(rule.ResourceNames) == 0 || asked.name == "" || slices.Contains(rule.ResourceNames, asked.name)
	return named && covers(rule, asked.resource) && slices.ContainsFunc(asked.verbs, func(verb string) bool { return hasOrAll(rule.Verbs, verb) })
}

// account returns the ServiceAccount that the object's pods run as.
func (d described) account() Ref {
	return Ref{Kind: ServiceAccount, Namespace: d.home, Name: d.Account}
}

// accounts returns the ServiceAccounts that the release lists, and those that its pods run as.
func (r *Inventory) accounts() []Ref {
	accounts := sets.New[Ref]()
	for _, d := range r.described() {
		if d.Kind == ServiceAccount {
			accounts.Insert(d.Ref)
		} else if d.Account != "" {
			accounts.Insert(d.account())
		}
	}
	return accounts.UnsortedList()
}

// may tells whether one of the accounts may make the request, by the release's stored RBAC or else by the cluster's.
func (p *planner) may(asked request, accounts ...Ref) Fact {
	if stored := p.storedRights().allow(asked, accounts...); stored == Yes || len(accounts) == 0 {
		return stored
	}
	unknown := false
	scopes := []Scope{{Kind: ClusterRoleBinding}}
	if asked.namespace != "" {
		scopes = append(scopes, Scope{Kind: RoleBinding, Namespace: asked.namespace})
	}
	known := rights{bindings: slices.Clone(p.storedRights().bindings), roles: maps.Clone(p.storedRights().roles)}
	for _, scope := range scopes {
		p.ask(scope)
		unknown = unknown || !p.Complete(scope)
		for _, o := range p.byScope[scope] {
			if !p.specKnown(o) {
				unknown = true
			} else if o.Spec.Binding != nil {
				known.bindings = append(known.bindings, o.described())
			}
		}
	}
	for _, binding := range known.bindings {
		if binding.applies(asked, accounts) {
			rules, read := p.liveRules(binding.role())
			known.roles[binding.role()], unknown = slices.Concat(known.roles[binding.role()], rules), unknown || !read
		}
	}
	if answer := known.allow(asked, accounts...); answer == Yes || !unknown {
		return answer
	}
	return Unknown
}

// liveRules returns what a role in the cluster allows, and whether that is known. A role that does not exist allows nothing.
func (p *planner) liveRules(ref Ref) (rules []rbacv1.PolicyRule, known bool) {
	p.ask(ref.Scope())
	switch role := p.byRef[ref]; {
	case role == nil:
		return nil, p.Complete(ref.Scope())
	case p.specKnown(role):
		return role.Spec.Rules, true
	}
	return nil, false
}

func (p *planner) storedRights() rights {
	if p.rights == nil {
		p.rights = new(rightsOf(p.stored()))
	}
	return *p.rights
}

// OperatedKinds returns the kinds on whose objects a release's operator may hold finalizers anywhere in the
// cluster: those whose CRD it ships, and the custom kinds and Ingresses that its ClusterRoles name and may update.
func (r *Inventory) OperatedKinds(types map[Kind]Type) sets.Set[Kind] {
	kinds, stored := sets.New[Kind](), r.described()
	if !slices.ContainsFunc(stored, func(d described) bool { return d.Account != "" }) {
		return kinds
	}
	named := sets.New[string]()
	for _, d := range stored {
		for _, rule := range d.Rules {
			if d.Kind == ClusterRole && slices.ContainsFunc(updateVerbs, func(verb string) bool { return hasOrAll(rule.Verbs, verb) }) {
				for _, group := range rule.APIGroups {
					for _, plural := range rule.Resources {
						named.Insert(plural + "." + group)
					}
				}
			}
		}
	}
	for kind, served := range types {
		_, group, _ := strings.Cut(served.Resource, ".")
		updates := (Custom(kind) || kind == Ingress) && named.HasAny(served.Resource, rbacv1.ResourceAll+"."+group)
		if !served.ByName && (updates || r.Lists(Ref{Kind: CRD, Name: served.Resource})) {
			kinds.Insert(kind)
		}
	}
	return kinds
}
