package plan

// finished proves, for sweep --jobs, a Job that has succeeded.
func finished(v view, o *Object) (Proof, bool) {
	if o.Kind != Job || o.Succeeded.IsZero() {
		return NoProof, false
	}
	options := v.options()
	return ProofFinished, options.Jobs && (options.JobSelector == nil || options.JobSelector.Matches(o.Labels))
}
