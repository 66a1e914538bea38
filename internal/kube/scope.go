package kube

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
)

// Scope is one listing: a kind in a namespace or, with none, everywhere.
type Scope struct {
	Kind      Kind
	Namespace string
}

// Holds reports whether the listing covers the object.
func (s Scope) Holds(ref Ref) bool {
	return s.Kind == ref.Kind && (s.Namespace == "" || s.Namespace == ref.Namespace)
}

// Type is a kind that the cluster serves.
type Type struct {
	Namespaced bool
	Resource   string // plural.group, which is also the name of a custom kind's CRD
	// ByName kinds are not listed, and are read only where a release names an object: Events, and kinds without the verb list.
	ByName bool
}

// OwnerKey is an owner, in the place where one of its dependents says that it is.
type OwnerKey struct {
	Ref
	UID types.UID
}

// LikelyResource returns plural.group. For a kind of which nothing has been learnt, it forms the plural as most CRDs do.
func LikelyResource(kind Kind, known Type) string {
	if known.Resource != "" {
		return known.Resource
	}
	plural, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
	return plural.GroupResource().String()
}

// ServesGroup reports whether the object is an APIService for the API group.
func ServesGroup(ref Ref, group string) bool {
	_, served, _ := strings.Cut(ref.Name, ".")
	return ref.Kind == APIService && served == group
}
