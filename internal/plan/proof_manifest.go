package plan

import "time"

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

// earlierManifest is the part of manifest that plain Helm leaves: what only an earlier revision lists.
func earlierManifest(v view, o *Object) (Proof, bool) {
	proof, proven := manifest(v, o)
	return proof, proven && proof == ProofEarlierManifest
}

// terminatingManifest is the part of manifest that someone has deleted already, and that may be stuck.
func terminatingManifest(v view, o *Object) (Proof, bool) {
	proof, proven := manifest(v, o)
	return proof, proven && o.Deleting()
}

// recreatedByProgram is recreated for an uninstall that the watcher only saw: a program wrote the object
// after that began, and no later than the release's pods could have.
func recreatedByProgram(v view, o *Object) (Proof, bool) {
	release := v.release()
	inTime := !o.Created.Before(release.UninstallBegan.Add(-clockSlack)) && o.Created.Before(release.UninstallEnded.Add(podShutdown))
	return ProofRecreated, release.Manifest[o.Ref].Latest && !release.UninstallBegan.IsZero() && inTime && writtenByProgram(o) && !hasHelmAsManager(v, o)
}

// podShutdown is Kubernetes' default grace period.
const podShutdown = 30 * time.Second
