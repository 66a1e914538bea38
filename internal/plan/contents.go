package plan

import (
	"slices"
	"strings"
)

// Collateral is what a CRD or Namespace would take with it that is not planned for removal.
type Collateral struct {
	Container *Object
	Objects   []*Object // inside it
	// Dependents are outside it, but the collector takes them with those that are inside.
	Dependents []*Object
	Unread     []string // the types that may hide more
}

// Any reports whether there is collateral, or it cannot be ruled out.
func (c Collateral) Any() bool { return len(c.Objects)+len(c.Unread) > 0 }

func (c Collateral) String() string {
	if len(c.Objects) == 0 {
		return "may hold other objects: " + Enumerate(c.Unread, 3) + " could not be read"
	}
	names := make([]string, len(c.Objects))
	for i, o := range c.Objects {
		if names[i] = o.String(); c.Container.Kind == CRD {
			names[i] = o.Qualified()
		}
	}
	if len(c.Dependents) == 0 {
		return "holds " + Enumerate(names, 5)
	}
	owned := make([]string, len(c.Dependents))
	for i, o := range c.Dependents {
		owned[i] = o.Qualified()
	}
	return "holds " + Enumerate(names, 5) + ", and would also take what is owned from there: " + Enumerate(owned, 5)
}

// contents returns what would go with the container and is not going by itself.
func (p *planner) contents(container *Object) Collateral {
	found := Collateral{Container: container}
	if p.Disposable && container.Ref == (Ref{Kind: Namespace, Name: p.Release.Namespace}) {
		return found
	}
	scopes := p.inside(container)
	if container.Kind == Namespace {
		found.Unread = slices.DeleteFunc(p.Undiscovered.UnsortedList(), p.apiGoes)
	} else if len(scopes) == 0 && !container.Deleting() {
		found.Unread = []string{container.Name} // a CRD that serves no version may still store objects
	}
	for _, scope := range scopes {
		p.questions.Scopes.Insert(scope)
		if !p.Complete(scope) {
			found.Unread = append(found.Unread, p.Types[scope.Kind].Resource)
		}
	}
	for scope, objects := range p.byScope {
		if !slices.ContainsFunc(scopes, func(s Scope) bool { return s.Holds(Ref{Kind: scope.Kind, Namespace: scope.Namespace}) }) {
			continue
		}
		for _, o := range objects {
			if !p.goes(o.UID) && !EveryNamespaceHas(o) && !p.staleEndpoints(o) && !p.Release.Records.Has(o.Ref) {
				found.Objects = append(found.Objects, o)
			}
		}
	}
	slices.Sort(found.Unread)
	sortByRef(found.Objects)
	return found
}

// apiGoes reports whether the group's APIServices all go, after which no Namespace can take its objects.
func (p *planner) apiGoes(group string) bool {
	found := false
	for _, api := range p.byScope[Scope{Kind: APIService}] {
		if _, served, _ := strings.Cut(api.Name, "."); served == group {
			if found = true; !p.goes(api.UID) {
				return false
			}
		}
	}
	return found
}

func (p *planner) inside(container *Object) []Scope {
	var scopes []Scope
	for kind, served := range p.Types {
		switch {
		case served.ByName:
		case container.Kind == Namespace && served.Namespaced:
			scopes = append(scopes, Scope{Kind: kind, Namespace: container.Name})
		case container.Kind == CRD && served.Resource == container.Name:
			scopes = append(scopes, Scope{Kind: kind})
		}
	}
	return scopes
}

// EveryNamespaceHas reports whether Kubernetes itself puts the object into each namespace.
func EveryNamespaceHas(o *Object) bool {
	switch o.Kind {
	case ServiceAccount:
		return o.Name == "default"
	case ConfigMap:
		return o.Name == "kube-root-ca.crt"
	case Secret:
		return o.Annotations[serviceAccountName] == "default" && strings.HasPrefix(o.Name, "default-token-")
	}
	return false
}

// staleEndpoints reports whether the object is Endpoints that Kubernetes itself wrote, for a Service that has gone.
func (p *planner) staleEndpoints(o *Object) bool {
	return o.Kind == Endpoints && p.byRef[serviceOf(o)] == nil &&
		!slices.ContainsFunc(o.Managers, func(name string) bool { return name != "kube-controller-manager" })
}

func sortByRef(objects []*Object) {
	slices.SortFunc(objects, func(a, b *Object) int { return a.Compare(b.Ref) })
}
