package plan

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// earlierContainer stands for the CRD or Namespace of collateral that only the journal knows.
var earlierContainer = &kube.Object{}

// collateralNotes has one for each owner that is given up. Once a CRD has gone with its objects, nothing else shows that
// their dependents were given up too, nor even in which namespaces to look.
func (p *Plan) collateralNotes() sets.Set[facts.Note] {
	notes := sets.New[facts.Note]()
	for _, found := range p.Collateral {
		for _, o := range found.Dependents {
			for _, owner := range o.Owners {
				if p.planner.Run.AllowCollateral && p.planner.takenBy[owner.UID] != nil {
					notes.Insert(facts.Note{UID: owner.UID, Kind: facts.CollateralOwnerIn, Value: o.Namespace})
				}
			}
		}
	}
	return notes
}

// resumeCollateral adds the journal's owners that are no longer to be seen to takenBy, and asks for their dependents.
func (p *planner) resumeCollateral() {
	namespaces := sets.New[string]()
	for note := range p.world.Notes {
		if note.Kind == facts.CollateralOwnerIn {
			if namespaces.Insert(note.Value); p.Cluster.ByUID(note.UID) == nil {
				p.takenBy[note.UID] = earlierContainer
			}
		}
	}
	if namespaces.Len() > 0 {
		p.askForDependentsIn(namespaces)
	}
}

// wentWithItsCRD reports whether an owner that the journal notes is of a kind that no longer exists.
func (p *planner) wentWithItsCRD(owner kube.Owner) bool {
	_, served := p.Cluster.Served()[owner.Kind]
	return p.takenBy[owner.UID] == earlierContainer && !served && p.Cluster.Listed(kube.Scope{Kind: owner.Kind})
}

func goesWithOwnerIn(container *kube.Object) string {
	if container == earlierContainer {
		return "goes with an owner that an interrupted run removed as collateral"
	}
	return "goes with an owner inside " + container.String()
}
