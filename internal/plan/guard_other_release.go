package plan

import "fmt"

// otherRelease keeps an object that another release owns or lists. Live annotations settle a tie.
func otherRelease(p *planner, o *Object, proof Reason) (Objection, bool) {
	objection := func(format string, id ReleaseID) (Objection, bool) {
		return Objection{Reason: ReasonOtherRelease, Detail: fmt.Sprintf(format, id)}, true
	}
	owner, marked := o.helmOwner()
	marked = marked && !inheritsAnnotations(o)
	if p.Release != nil && marked {
		if _, disowned := p.Release.disowned(o); disowned {
			return objection("belongs to %s", owner)
		}
		if p.Release.named(o) {
			return Objection{}, false
		}
	}
	if other := p.listedBy[o.Ref]; other != nil && (p.Release != nil || marked) {
		if proof == ReasonFinished {
			return Objection{}, false // wouldRerun tells a manifest's Job from a hook
		}
		return objection("is also listed by %s", other.ReleaseID)
	}
	if p.Release == nil {
		if marked && proof != ReasonFinished && !p.othersKnown(owner) {
			return objection("may be listed by %s, whose record could not be read", owner)
		}
		return Objection{}, false
	}
	// An ownerless object that does not name this release is ours only if no neighbour lists it.
	if len(o.Owners) == 0 && proof != ReasonDescendant && proof != ReasonUnproven {
		for _, other := range p.Others {
			if other.Corrupt && other.Home == p.Release.Home {
				return objection("may be listed by %s, whose record could not be read", other.ReleaseID)
			}
		}
	}
	return Objection{}, false
}

// othersKnown reports whether World.Others has all that the release lists, and asks if nobody has looked.
func (p *planner) othersKnown(id ReleaseID) bool {
	p.questions.Releases = true
	for _, other := range p.Others {
		if other.Corrupt && other.Name == id.Name {
			return false
		}
	}
	return p.OthersRead
}

// Contestable reports whether another release could claim the step's object without changing it,
// and so without failing the write's precondition.
func (p *Plan) Contestable(step Step) bool {
	release := p.planner.Release
	return step.Action == Delete && !step.Owed && !step.Deleting() && release != nil && !release.named(step.Object)
}
