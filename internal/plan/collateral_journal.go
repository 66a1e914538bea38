package plan

import (
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Once a CRD has gone with its objects, nothing shows that their dependents were given up with it, nor even in which
// namespaces to look. So the journal gets a note for each such owner: its UID, this infix, and its dependent's namespace.
const collateralInfix = "/collateral-owner-in/"

// earlierContainer stands for the CRD or Namespace of collateral that only the journal knows.
var earlierContainer = &Object{}

func (p *Plan) collateralNotes() sets.Set[types.UID] {
	notes := sets.New[types.UID]()
	for _, found := range p.Collateral {
		for _, o := range found.Dependents {
			for _, owner := range o.Owners {
				if p.planner.AllowCollateral && p.planner.takenBy[owner.UID] != nil {
					notes.Insert(owner.UID + collateralInfix + types.UID(o.Namespace))
				}
			}
		}
	}
	return notes
}

// resumeCollateral adds the journal's owners that are no longer to be seen to takenBy, and asks for their dependents.
func (p *planner) resumeCollateral() {
	namespaces := sets.New[string]()
	for note := range p.Traced {
		if owner, namespace, isNote := strings.Cut(string(note), collateralInfix); isNote {
			if namespaces.Insert(namespace); p.Objects[types.UID(owner)] == nil {
				p.takenBy[types.UID(owner)] = earlierContainer
			}
		}
	}
	if namespaces.Len() > 0 {
		p.askForDependentsIn(namespaces)
	}
}

// wentWithItsCRD reports whether an owner that the journal notes is of a kind that no longer exists.
func (p *planner) wentWithItsCRD(owner Owner) bool {
	_, served := p.Types[owner.Kind]
	return p.takenBy[owner.UID] == earlierContainer && !served && p.Complete(Scope{Kind: owner.Kind})
}

func goesWithOwnerIn(container *Object) string {
	if container == earlierContainer {
		return "goes with an owner that an interrupted run removed as collateral"
	}
	return "goes with an owner inside " + container.String()
}
