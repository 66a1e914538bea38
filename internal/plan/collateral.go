package plan

import (
	"slices"
	"strings"
)

// Collateral is what a CRD or Namespace would take with it that is not planned for removal.
type Collateral struct {
	Container *Object
	Objects   []*Object
	Unread    []string // the types that may hide more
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
	return "holds " + Enumerate(names, 5)
}

// contents returns what would go with the container and is not going by itself.
func (p *planner) contents(container *Object) Collateral {
	found := Collateral{Container: container}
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
			if !p.goes(o.UID) && !everyNamespaceHas(o) && o.Kind != Endpoints && !p.Release.Records.Has(o.Ref) {
				found.Objects = append(found.Objects, o)
			}
		}
	}
	slices.Sort(found.Unread)
	slices.SortFunc(found.Objects, func(a, b *Object) int { return a.Compare(b.Ref) })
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
		case container.Kind == Namespace && served.Namespaced:
			scopes = append(scopes, Scope{Kind: kind, Namespace: container.Name})
		case container.Kind == CRD && served.Resource == container.Name:
			scopes = append(scopes, Scope{Kind: kind})
		}
	}
	return scopes
}

func everyNamespaceHas(o *Object) bool {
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

// findCollateral blocks each going container that has any or, with --allow-collateral, lists what it takes.
func (p *planner) findCollateral() []Collateral {
	var all []Collateral
	for uid := range p.going {
		container := p.Objects[uid]
		if !IsContainer(container.Kind) || (container.Deleting() && !p.AllowCollateral) {
			continue
		}
		if found := p.contents(container); found.Any() {
			all = append(all, found)
		}
	}
	slices.SortFunc(all, func(a, b Collateral) int { return a.Container.Compare(b.Container.Ref) })
	for _, found := range all {
		if !p.AllowCollateral {
			verdict := p.verdicts[found.Container.UID]
			verdict.Fate = Blocked
			verdict.Objection = Objection{Reason: ReasonCollateral, Detail: found.String(), Flag: "--allow-collateral"}
		}
		for _, o := range found.Objects {
			inside := Objection{Reason: ReasonCollateral, Detail: "is inside " + found.Container.String()}
			if p.AllowCollateral {
				p.verdicts[o.UID] = &Verdict{Object: o, Fate: Taken, Objection: inside}
			} else if p.verdicts[o.UID] == nil {
				p.verdicts[o.UID] = &Verdict{Object: o, Objection: inside}
			}
		}
	}
	return all
}
