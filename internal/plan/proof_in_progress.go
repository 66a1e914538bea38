package plan

// inProgress lets an object that tidy has deleted, and that is still terminating, keep the proof that it had then.
func inProgress(v view, o *Object) (Proof, bool) { return v.traceOf(o.UID).Proof, alreadyDeleted(v, o) }
