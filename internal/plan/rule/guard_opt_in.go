package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// optIn returns the guard for the proofs that are circumstantial, and so need a flag. If one of the further guards would
// keep the object too, the objection names its flag as well.
func optIn(further ...Guard) Guard {
	return Guard{
		Name: "OptIn", Reasons: []reason.Reason{reason.Generated, reason.Abandoned}, LiftedBy: "`--delete-generated`, `--delete-abandoned`",
		Doc: "An object that [the release made while it ran](safety-reference.md#generated-objects), or that is [abandoned](safety-reference.md#abandoned-objects). " +
			"Also a marked object without its flags, under the reason for which it was kept.",
		Asks: further,
		Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
			if c.Proof.Needs == 0 || c.Proof.Needs&^f.Run.Given() == 0 {
				return facts.Objection{}, false
			}
			objection := forWantOf(c.Proof.Needs&^f.Run.Given(), f.Release.ReleaseID)
			also, _ := FirstObjection(f, c, further...)
			objection.Flags, objection.Note = objection.Flags|also.Flags, also.Note
			return objection, true
		},
	}
}

// forWantOf is the objection to an object whose proof needs these flags. The first of them gives the reason.
func forWantOf(flags optin.Flags, id kube.ReleaseID) facts.Objection {
	objection := facts.HoldsData
	switch {
	case flags.Has(optin.Abandoned):
		objection = facts.Objection{Reason: reason.Abandoned, Detail: "is left from " + id.String() + ", which is not installed"}
	case flags.Has(optin.Generated):
		objection = facts.Objection{Reason: reason.Generated, Detail: "was made by the release while it ran"}
	case flags.Has(optin.All):
		objection = facts.Objection{Reason: reason.KeepPolicy, Detail: hasPolicy.Detail}
	case flags.Has(optin.CRDs):
		objection = facts.Objection{Reason: reason.Shared, Detail: "is for the whole cluster, or came from crds/"}
	}
	objection.Flags = flags
	return objection
}
