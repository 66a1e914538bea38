package kube

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// NamedByBareWord are the kinds that programs commonly take the name of as an argument.
var NamedByBareWord = []Kind{Secret, ConfigMap, Service, Lease}

// writeVerbs are the verbs by which a Role that names an object shows that its holder maintains it.
var writeVerbs = []string{"create", "update", "patch", "delete", rbacv1.VerbAll}

// Pointing is how strongly one object names another.
type Pointing int

const (
	DoesNotPoint Pointing = iota
	usesOnly
	PointsAt
)

// Described is a stored or live object, with its Spec.
type Described struct {
	Ref
	*Spec
	// Home is the namespace of the names that have none: the object's own or, at cluster scope, its release's.
	Home string
	// Release stores the object, unless it is a live one.
	Release ReleaseID
}

// Points says how the object names the target. resource is the target's plural.group.
func (d Described) Points(target Ref, resource string) Pointing {
	here := target.Namespace == "" || target.Namespace == d.Home
	found := DoesNotPoint
	note := func(matches, useOnly bool) {
		if matches && useOnly {
			found = max(found, usesOnly)
		} else if matches {
			found = PointsAt
		}
	}
	for _, pointer := range d.Pointers {
		placed := pointer.Namespace == target.Namespace || (pointer.Namespace == "" && here)
		note(placed && pointer.Kind == target.Kind && pointer.Name == target.Name, pointer.UseOnly)
	}
	if len(d.Words) > 0 && target.Namespace != "" {
		qualified := NewWord(target.Namespace, target.Name)
		bare := here && slices.Contains(d.Words, Word{Digest: qualified.Digest})
		note((bare && slices.Contains(NamedByBareWord, target.Kind)) || slices.Contains(d.Words, qualified), false)
		note(bare && target.Kind == Job, true) // its pods may wait for that Job
	}
	note(d.Account != "" && d.RunsAs() == target, true)
	note(d.Binding != nil && d.Role() == target, true)
	for _, rule := range d.Rules {
		if here && slices.Contains(rule.ResourceNames, target.Name) && Covers(rule, resource) {
			note(true, !slices.ContainsFunc(rule.Verbs, func(verb string) bool { return slices.Contains(writeVerbs, verb) }))
		}
	}
	return found
}

// Covers reports whether the rule is about the resource, which is plural.group.
func Covers(rule rbacv1.PolicyRule, resource string) bool {
	plural, group, _ := strings.Cut(resource, ".")
	return HasOrAll(rule.APIGroups, group) && HasOrAll(rule.Resources, plural)
}

func HasOrAll(list []string, item string) bool {
	return slices.Contains(list, item) || slices.Contains(list, rbacv1.ResourceAll)
}

// Described returns the live object as the references take it.
func (o *Object) Described() Described { return Described{Ref: o.Ref, Spec: o.Spec, Home: o.Namespace} }

// BoundAccounts returns the ServiceAccounts that a binding names one by one.
func (d Described) BoundAccounts() (accounts []Ref) {
	if d.Binding == nil {
		return nil
	}
	for _, subject := range d.Binding.Subjects {
		name, isUser := strings.CutPrefix(subject.Name, "system:serviceaccount:")
		namespace, name, _ := strings.Cut(name, ":")
		if subject.Kind == rbacv1.ServiceAccountKind {
			accounts = append(accounts, Ref{Kind: ServiceAccount, Namespace: cmp.Or(subject.Namespace, d.Home), Name: subject.Name})
		} else if subject.Kind == rbacv1.UserKind && isUser {
			accounts = append(accounts, Ref{Kind: ServiceAccount, Namespace: namespace, Name: name})
		}
	}
	return accounts
}
