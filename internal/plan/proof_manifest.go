package plan

import "k8s.io/apimachinery/pkg/types"

// manifest proves an object that a stored revision lists, if Helm made it. A name alone is no proof:
// after a failed install, for example, someone else may have created an object of that name.
//
// An object in the latest manifest needs Helm's annotations. If they name another release, the guard otherRelease keeps
// it. Helm as a field manager will do only if none of the release's objects has them. An object that only an earlier
// revision lists must still be annotated for this release, because its name has been free since.
func manifest(v view, o *Object) (Proof, bool) {
	release := v.release()
	listing, listed := release.Manifest[o.Ref]
	switch {
	case !listed || tookFreedName(v, o):
		return NoProof, false
	case !listing.Latest:
		return ProofEarlierManifest, release.annotatedOn(o)
	}
	return ProofManifest, release.annotatedOn(o) || release.annotatedForOther(o) || (writtenByHelm(v, o) && !detached(v, o))
}

// tookFreedName reports whether the object is newer than the uninstall of the one that the manifest listed. It may have
// that one's annotations all the same, as a restored copy does.
func tookFreedName(v view, o *Object) bool {
	return (v.nameWasFreed(o.Ref) && !o.Placeholder()) || v.release().uninstallBeganBefore(o)
}

// detached reports whether an object that lacks Helm's annotations may have been taken out of the release on purpose. An
// aggregated API that gives an object no UID may not store annotations either.
func detached(v view, o *Object) bool {
	return !o.Placeholder() && (v.ownSigns().annotated != No || v.traced(detachedNote(o)))
}

// lostItsAnnotations reports whether being detached is all that keeps the object from a proof.
func lostItsAnnotations(v view, o *Object) bool {
	_, proven := manifest(v, o)
	return !proven && v.release().Manifest[o.Ref].Latest && !tookFreedName(v, o) && writtenByHelm(v, o)
}

// detachedNote is journaled, because the objects that still had the annotations are the first to go.
func detachedNote(o *Object) types.UID { return o.UID + "/detached" }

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

// keptData is the part of manifest that an earlier uninstall has kept as data, so that --delete-data can take it later.
func keptData(v view, o *Object) (Proof, bool) {
	proof, proven := manifest(v, o)
	return ProofKeptData, proven && proof == ProofManifest && holdsData(o.Kind) && v.release().annotatedOn(o)
}
