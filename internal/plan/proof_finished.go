package plan

// finished proves, for sweep --jobs, a Job that has succeeded.
func finished(p *planner, o *Object) (Reason, bool) {
	return ReasonFinished, p.Jobs && o.Kind == Job && !o.Succeeded.IsZero() &&
		(p.JobSelector == nil || p.JobSelector.Matches(o.Labels)) && (p.Release == nil || p.leads(o))
}
