package plan

import "github.com/helm-tidy/helm-tidy/internal/track"

var dataObjection = Objection{Reason: ReasonData, Detail: "holds data", Flag: "--delete-data"}

// data keeps claims and volumes unless --delete-data is given. It also keeps a Secret that is a hook
// or came from crds/, because plain Helm leaves those and a reinstall may rely on the password in one.
func data(v view, o *Object, proof Proof) (Objection, bool) {
	holds := o.Kind == Claim || o.Kind == Volume || (o.Kind == Secret && (proof == ProofHook || proof == ProofRequested))
	return dataObjection, holds && !deletesData(v, o)
}

// mayHoldData is data for a sweep, which knows less: it keeps every Secret and custom resource too.
func mayHoldData(v view, o *Object, _ Proof) (Objection, bool) {
	return dataObjection, (holdsData(o.Kind) || Custom(o.Kind)) && !deletesData(v, o)
}

// deletesData reports whether the user has asked for data to go where the object is.
func deletesData(v view, o *Object) bool {
	if !v.options().DataByLabel {
		return v.options().DeleteData
	}
	namespace := v.byName(Ref{Kind: Namespace, Name: o.Namespace})
	return namespace != nil && namespace.Labels[track.DeleteData] == "true"
}
