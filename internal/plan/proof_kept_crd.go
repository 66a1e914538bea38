package plan

// keptCRD proves a CRD on which the chart itself has put helm.sh/resource-policy. Charts do that to
// protect their users' objects, so the guard keepsCRD lets --delete-all take one that has none. A
// policy that someone added to the live CRD is not the chart's, and gets no such proof.
func keptCRD(v view, o *Object) (Proof, bool) {
	if o.Kind != CRD {
		return NoProof, false
	}
	release := v.release()
	_, isHook := hook(v, o)
	_, fromFolder := requested(v, o)
	return ProofKeptCRD, (release.Manifest[o.Ref].Keep && release.annotatedOn(o)) ||
		(release.Hooks[o.Ref].Keep && isHook) || (release.KeptInCRDFolder.Has(o.Ref) && fromFolder)
}
