package plan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// optIn keeps a generated or abandoned object unless its flag is given, because those proofs are
// circumstantial. If the object holds data too, the objection names both flags.
func optIn(v view, o *Object, proof Proof) (Objection, bool) {
	var objection Objection
	switch options := v.options(); {
	case proof == ProofGenerated && !options.DeleteGenerated:
		objection = Objection{Reason: ReasonGenerated, Detail: "was made by the release while it ran", Flag: "--delete-generated"}
	case proof == ProofAbandoned && !options.DeleteAbandoned:
		id, _ := o.HelmRelease()
		objection = abandonedObjection(id)
	default:
		return Objection{}, false
	}
	further, _ := firstObjection(v, o, proof, data, keyToData, shared)
	objection.keyToData = further.keyToData
	return withFlag(objection, further.Flag), true
}

func abandonedObjection(id ReleaseID) Objection {
	return Objection{Reason: ReasonAbandoned, Detail: "is left from " + id.String() + ", which has no record", Flag: "--delete-abandoned"}
}

func withFlag(objection Objection, flag string) Objection {
	objection.Flag = strings.TrimSpace(objection.Flag + " " + flag)
	return objection
}

// keyToData keeps a generated or abandoned Secret that the pods of a claim that stays have used, unless
// --delete-data is given. It may hold the only key to that data.
func keyToData(v view, o *Object, proof Proof) (Objection, bool) {
	if o.Kind != Secret || (proof != ProofGenerated && proof != ProofAbandoned) || deletesData(v, o) {
		return Objection{}, false
	}
	objection := Objection{Reason: ReasonData, Detail: "may hold the key to the data of a claim that stays", Flag: dataObjection.Flag}
	staying := slices.DeleteFunc(slices.Clone(v.inScope(Scope{Kind: Claim, Namespace: o.Namespace})), func(claim *Object) bool { return v.goes(claim.UID) })
	if len(staying) == 0 {
		return objection, !v.complete(o.Namespace, Claim)
	}
	unread := false
	for _, workload := range v.inNamespace(o.Namespace) { // no early end: each one that is unread leaves its question
		unread = (isWorkload(workload.Kind) && mayPoint(workload) && !v.specKnown(workload)) || unread
	}
	objection.keyToData = v.traced(keyNote(o)) || slices.ContainsFunc(staying, func(claim *Object) bool { return secretsUsedWith(v, claim).Has(o.Ref) })
	return objection, unread || objection.keyToData
}

// keyNote is remembered, and journaled, for a Secret that keyToData has kept. The pods that showed its use do not last.
func keyNote(o *Object) types.UID { return o.UID + "/key-to-data" }
