package plan

// ownsGuarded keeps, in a sweep, an object that the collector does not owe, if deleting it would
// make the collector take something that a guard keeps.
func ownsGuarded(p *planner, o *Object, proof Reason) (Objection, bool) {
	if proof != ReasonFinished && proof != ReasonTracked {
		return Objection{}, false
	}
	var first *Object
	var found Objection
	p.walk([]*Object{o}, func(dependent *Object) bool {
		for _, guard := range []guard{keepPolicy, otherRelease, shared, data} {
			if objection, ok := guard(p, dependent, ReasonDescendant); ok {
				if first == nil || dependent.Compare(first.Ref) < 0 {
					first, found = dependent, objection
				}
				break
			}
		}
		return true
	})
	if first == nil {
		return Objection{}, false
	}
	found.Detail = "owns " + first.String() + ", which " + found.Detail
	return found, true
}
