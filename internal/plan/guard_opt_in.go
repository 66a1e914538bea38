package plan

import (
	"strings"
)

// optIn keeps a generated or abandoned object unless its flag is given, because those proofs are
// circumstantial. If the object holds data too, the objection names both flags.
func optIn(v view, o *Object, proof Proof) (Objection, bool) {
	var objection Objection
	switch options := v.options(); {
	case proof == ProofGenerated && !options.DeleteGenerated:
		objection = Objection{Reason: ReasonGenerated, Detail: "was made by the release while it ran", Flag: "--delete-generated"}
	case proof == ProofAbandoned && !options.DeleteAbandoned:
		objection = abandonedObjection(v.release().ReleaseID)
	default:
		return Objection{}, false
	}
	further, _ := firstObjection(v, o, proof, data, shared)
	objection.note = further.note
	return withFlag(objection, further.Flag), true
}

func abandonedObjection(id ReleaseID) Objection {
	return Objection{Reason: ReasonAbandoned, Detail: "is left from " + id.String() + ", which has no record", Flag: "--delete-abandoned"}
}

func withFlag(objection Objection, flag string) Objection {
	objection.Flag = strings.TrimSpace(objection.Flag + " " + flag)
	return objection
}
