package plan

import "github.com/helm-tidy/helm-tidy/internal/track"

// unreadRecords has the other releases' records read when an object lacks this release's annotations,
// as only then can they matter. If they cannot be read, it keeps what another release could list
// without a sign on the object: a hook, for example. That takes the records of the object's namespace
// or, for a cluster-scoped object, of all namespaces.
func unreadRecords(v view, o *Object, proof Proof) (Objection, bool) {
	_, created := v.createdHook(o.UID)
	madeByController := proof == ProofDescendant && !o.annotated(track.HelmHook) && (len(o.Managers) == 0 || !writtenByHelm(v, o))
	staysAnyway := (proof == ProofClaim && !deletesData(v, o.Namespace)) || (o.Kind == Namespace && proof == ProofRequested && !v.options().DeleteNamespace)
	if created || madeByController || proof == ProofLease || staysAnyway || v.release().annotatedOn(o) {
		return Objection{}, false
	}
	namespace, where := o.Namespace, "in "+o.Namespace
	if o.Kind == Namespace {
		namespace, where = o.Name, "in "+o.Name
	} else if namespace == "" {
		where = "in other namespaces"
	}
	if v.recordsRead(namespace) {
		return Objection{}, false
	}
	reliesOnRecords := proof == ProofHook || proof == ProofTracked || proof == ProofClaim || proof == ProofGenerated || proof == ProofKeptCRD ||
		(proof == ProofRequested && v.release().CRDFolder.Has(o.Ref))
	return Objection{Reason: ReasonOtherRelease, Detail: "may be another release's: the records " + where + " could not be read"}, reliesOnRecords
}
