package plan

// orphaned keeps, under --cascade orphan, whatever is or was a dependent.
func orphaned(p *planner, o *Object, proof Reason) (Objection, bool) {
	dependent := proof == ReasonDangling || proof == ReasonTracked || (proof == ReasonDescendant && len(o.Owners) > 0)
	return Objection{Reason: ReasonOrphaned, Detail: "is a dependent, and --cascade is orphan"}, p.Orphan && dependent
}
