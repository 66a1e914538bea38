package plan

// foreground proves an object that someone has deleted, and that waits for the collector.
func foreground(_ view, o *Object) (Proof, bool) { return ProofForeground, o.Foreground() }
