package plan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// ownSigns is what the release's annotated objects tell about the program that installed it.
type ownSigns struct {
	managers sets.Set[string] // the field managers that wrote Helm's annotations
	// annotated tells whether Helm's annotations are on any of the release's objects. Helm before 3.2 wrote none.
	annotated Fact
	marks     sets.Set[Mark] // the Flux or Fleet deployment that applies them
}

// ownSigns adds to what earlier plans saw, because those objects are the first to go.
func (p *planner) ownSigns() ownSigns {
	if p.signs != nil {
		return *p.signs
	}
	p.signs = &ownSigns{managers: p.signsSeen.managers.Clone(), marks: p.signsSeen.marks.Clone(), annotated: known(p.signsSeen.annotated == Yes)}
	for ref, listing := range p.Release.Manifest {
		o := p.byRef[ref]
		if o == nil && listing.Latest && !p.Complete(ref.Scope()) && !p.Types[ref.Kind].ByName {
			p.signs.annotated = p.signs.annotated.or(Unknown)
		}
		if o == nil || !p.Release.annotatedOn(o) {
			continue
		}
		p.signs.annotated = Yes
		if !strings.HasPrefix(o.AnnotatedBy, "kubectl") { // people annotate an object by hand to have Helm adopt it
			p.signs.managers.Insert(o.AnnotatedBy)
		}
		for _, known := range deployerMarks {
			if mark, has := known.on(o.Labels, o.Annotations); has && known.meaning == namesDeployment {
				p.signs.marks.Insert(mark)
			}
		}
	}
	return *p.signs
}

// hasHelmAsManager is writtenByHelm for the proofs that have no stored name to go by, and so take nothing on trust.
func hasHelmAsManager(v view, o *Object) bool { return len(o.Managers) > 0 && writtenByHelm(v, o) }

// writtenByHelm reports whether Helm is among the object's field managers, or it has none to tell by.
func writtenByHelm(v view, o *Object) bool {
	return len(o.Managers) == 0 || slices.ContainsFunc(o.Managers, func(manager string) bool { return isHelm(v, manager) })
}

// isHelm goes by the name of the program that Helm is built into: helm, Flux's helm-controller, terraform-provider-helm,
// Fleet's agent, or whichever wrote the release's record or the annotations on its other objects.
func isHelm(v view, manager string) bool {
	name := strings.ToLower(manager)
	return strings.Contains(name, "helm") || name == "fleetagent" || name == "fleet-agent" ||
		v.release().Managers.Has(manager) || v.ownSigns().managers.Has(manager)
}
