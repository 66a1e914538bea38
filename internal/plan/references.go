package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// references finds, among some objects, those that refer to a name. It files each under every name that it mentions, and
// leaves it to described.points to say whether kind and namespace fit too.
type references map[string][]described

func (r references) add(d described) {
	var names []string
	for _, pointer := range d.Pointers {
		names = append(names, pointer.Name)
	}
	for _, word := range d.Words {
		names = append(names, word.Digest)
	}
	for _, rule := range d.Rules {
		names = append(names, rule.ResourceNames...)
	}
	if d.Binding != nil {
		names = append(names, d.Binding.Role.Name)
	}
	if d.Account != "" {
		names = append(names, d.Account)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		r[name] = append(r[name], d)
	}
}

func referencesOf(objects []described) references {
	r := references{}
	for _, d := range objects {
		r.add(d)
	}
	return r
}

// to returns the objects that refer to the target.
func (r references) to(v view, target Ref) []described {
	if len(r) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(r[target.Name], r[digest(target.Name)]), func(d described) bool {
		return d.Ref == target || d.points(target, v.typeOf(target.Kind).Resource) == doesNotPoint
	})
}

// userKinds says which built-in kinds can refer to an object of each kind. Unless all of them can be listed, nobody can
// say that it is unused.
var userKinds = map[Kind][]Kind{
	ConfigMap: workloadKinds, ServiceAccount: workloadKinds, Claim: workloadKinds, Job: workloadKinds, Lease: workloadKinds,
	PriorityClass: workloadKinds, RuntimeClass: workloadKinds,
	Secret:       append([]Kind{Ingress, ServiceAccount}, workloadKinds...),
	Service:      append([]Kind{Ingress}, workloadKinds...),
	Role:         {RoleBinding},
	ClusterRole:  {RoleBinding, ClusterRoleBinding},
	Volume:       {Claim},
	StorageClass: {Claim, StatefulSet},
	IngressClass: {Ingress},
}

// userScopes returns the listings that must be read before the target can be called unused.
func userScopes(target Ref) []Scope {
	var scopes []Scope
	for _, kind := range userKinds[target.Kind] {
		scopes = append(scopes, Scope{Kind: kind, Namespace: target.Namespace})
	}
	return scopes
}

// usedByCustomKinds are the kinds that custom resources commonly name.
var usedByCustomKinds = []Kind{Secret, ConfigMap, ServiceAccount, Claim, Service}

// furtherUserScopes returns the listings whose objects count as users too, as far as they can be read.
func (p *planner) furtherUserScopes(target Ref) []Scope {
	var scopes []Scope
	if target.Namespace == "" || userKinds[target.Kind] == nil {
		return nil
	}
	if slices.Contains(usedByCustomKinds, target.Kind) {
		scopes = append(scopes, Scope{Kind: PodTemplate, Namespace: target.Namespace}, Scope{Kind: Role, Namespace: target.Namespace})
		for kind, served := range p.Types {
			if Custom(kind) && served.Namespaced && !served.ByName {
				scopes = append(scopes, Scope{Kind: kind, Namespace: target.Namespace})
			}
		}
	}
	// An argument such as --service=kube-system/kubelet names an object from afar.
	if home := p.Release.Namespace; home != "" && home != target.Namespace && slices.Contains(namedByBareWord, target.Kind) {
		scopes = append(scopes, Scope{Kind: Deployment}, Scope{Kind: StatefulSet}, Scope{Kind: DaemonSet})
	}
	return scopes
}

// boundAccounts returns the ServiceAccounts that a binding names one by one.
func (d described) boundAccounts() (accounts []Ref) {
	if d.Binding == nil {
		return nil
	}
	for _, subject := range d.Binding.Subjects {
		name, isUser := strings.CutPrefix(subject.Name, "system:serviceaccount:")
		namespace, name, _ := strings.Cut(name, ":")
		if subject.Kind == rbacv1.ServiceAccountKind {
			accounts = append(accounts, Ref{Kind: ServiceAccount, Namespace: cmp.Or(subject.Namespace, d.home), Name: subject.Name})
		} else if subject.Kind == rbacv1.UserKind && isUser {
			accounts = append(accounts, Ref{Kind: ServiceAccount, Namespace: namespace, Name: name})
		}
	}
	return accounts
}

// ResolveWords returns the specs without their Words. A word that names one of the release's own objects becomes a pointer.
func (r *Inventory) ResolveWords() map[Ref][]*Spec {
	resolved, listed := make(map[Ref][]*Spec, len(r.Specs)), map[string][]Ref{}
	for _, ref := range slices.SortedFunc(maps.Keys(r.Refs()), Ref.Compare) {
		listed[digest(ref.Name)] = append(listed[digest(ref.Name)], ref)
	}
	for _, d := range r.described() {
		spec := *d.Spec
		spec.Words, spec.Pointers = nil, slices.Clone(spec.Pointers)
		for _, word := range d.Words {
			for _, ref := range listed[word.Digest] {
				byWord := described{Spec: &Spec{Words: []Word{word}}, home: d.home}.points(ref, "")
				if byWord != doesNotPoint {
					spec.Pointers = append(spec.Pointers, Pointer{Ref: ref, UseOnly: true})
				}
			}
		}
		resolved[d.Ref] = append(resolved[d.Ref], &spec)
	}
	return resolved
}
