package plan

// foreground proves, in a sweep, an object that someone deleted and that waits for the collector.
func foreground(p *planner, o *Object) (Reason, bool) {
	return ReasonForeground, o.Foreground() && (p.Release == nil || p.leads(o))
}
