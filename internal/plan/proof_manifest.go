package plan

// manifest proves an object that a stored revision lists, if Helm made it. A name alone is no proof:
// after a failed install, for example, someone else may have created an object of that name.
//
// An object in the latest manifest needs Helm's annotations, or Helm as a field manager. If the
// annotations name another release, the guard otherRelease keeps it. An object that only an earlier
// revision lists must still be annotated for this release, because its name has been free since.
func manifest(v view, o *Object) (Proof, bool) {
	listing, listed := v.release().Manifest[o.Ref]
	if !listing.Latest {
		return ProofEarlierManifest, listed && v.release().annotatedOn(o)
	}
	_, annotated := o.HelmRelease()
	return ProofManifest, annotated || writtenByHelm(v, o)
}

// recreated proves an object that took the name of one in the latest manifest after this uninstall had
// deleted that. A database's dying pod puts its Service back in this way, which blocks the next install.
func recreated(v view, o *Object) (Proof, bool) {
	if !v.release().Manifest[o.Ref].Latest {
		return NoProof, false
	}
	predecessor, _ := v.traceByName(o.Ref)
	deletedByThisRun := predecessor.Sent && predecessor.Proof.Reason() == ReasonManifest
	// Days may have passed since an interrupted run, so what a person or a pipeline has made meanwhile does not count.
	sinceEarlierRun := v.release().uninstallBeganBefore(o) && writtenByProgram(o)
	return ProofRecreated, deletedByThisRun || v.traceOf(o.UID).Journaled || sinceEarlierRun
}
