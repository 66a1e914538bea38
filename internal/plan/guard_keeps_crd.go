package plan

// keepsCRD stands in for keepPolicy on a CRD that the chart marked: --delete-all lifts the policy, if
// nobody else has objects of the CRD.
func keepsCRD(v view, o *Object, proof Proof) (Objection, bool) {
	if proof != ProofKeptCRD {
		return Objection{}, false
	}
	objection := keepPolicyObjection
	if contents := v.contents(o); contents.Any() {
		objection.Detail += ", and " + contents.String()
		return objection, true
	}
	objection.Flag = "--delete-all"
	return objection, !v.options().DeleteKeptCRDs
}
