package plan

var dataObjection = Objection{Reason: ReasonData, Detail: "holds data", Flag: "--delete-data"}

// data keeps what holds data, or the key to it, unless --delete-data is given.
func data(v view, o *Object, proof Proof) (Objection, bool) {
	if deletesData(v, o.Namespace) {
		return Objection{}, false
	}
	return isData(v, o, proof, func(claim *Object) bool { return !v.goes(claim.UID) })
}

// isData is the rule on data. Of what plain Helm deletes, only bound storage and its passwords count. Of what plain
// Helm leaves, all that could be data does, because a reinstall may rely on it.
func isData(v view, o *Object, proof Proof, stays func(claim *Object) bool) (Objection, bool) {
	objection := dataObjection
	switch {
	case proof == ProofHookPolicy, proof == ProofManifest && (o.Deleting() || v.options().OnTrial):
		return Objection{}, false
	case o.Kind == Claim && proof.owedByCollector():
		return objection, !isDisposable(v, o)
	case isStorage(o.Kind):
		return objection, proof != ProofManifest || (isBound(v, o) != No && !isDisposable(v, o))
	case o.Kind == Secret && (proof == ProofHook || proof == ProofRequested || proof == ProofKeptData):
		return objection, true
	case Custom(o.Kind) && proof == ProofHook:
		objection.Detail = "is a hook of a custom kind, and may hold data"
		return objection, !replacedByDueHook(v, o)
	}
	opens := opensData(v, o, func(claim *Object) bool { return stays(claim) && (proof != ProofManifest || isBound(v, claim) != No) })
	objection.Detail, objection.note = "may hold the password to a claim that stays", keyNote(o)
	if opens != Yes {
		objection.note = ""
	}
	return objection, opens != No
}

// mayHoldData is data for a sweep, which knows less: it keeps every Secret and custom resource too.
func mayHoldData(v view, o *Object, _ Proof) (Objection, bool) {
	return dataObjection, (holdsData(o.Kind) || Custom(o.Kind)) && !deletesData(v, o.Namespace)
}
