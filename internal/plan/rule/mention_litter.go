package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Litter is how a scan with no name shows what a sweep by name would take.
var Litter = Mention{
	Name: "Litter", Reasons: []reason.Reason{reason.Abandoned, reason.Hook, reason.Data},
	Doc: "In a scan, an object that is marked or abandoned, or is a hook or claim of a release that has gone.",
	Finds: func(f *facts.Facts, o *kube.Object, ask Ask) (facts.Objection, bool) {
		if !f.Run.ListLitter {
			return facts.Objection{}, false
		}
		release, proof, found := litterOf(f, o)
		if !found {
			return facts.Objection{}, false
		}
		objection, guarded := ask(proof)
		switch {
		case guarded && objection.Reason == reason.OtherRelease:
			return facts.Objection{}, false
		case guarded && objection.Flags == 0:
		case proof.Needs != 0:
			objection = forWantOf(proof.Needs|objection.Flags, release)
		case !guarded:
			objection = facts.Objection{Reason: proof.Reason, Detail: "is " + proof.Reason.InShort() + " of a release that has gone"}
		}
		objection.LeftBy, objection.Withheld = release, proof
		return objection, true
	},
}

// litterOf has a mark outrank the other signs, also where it shows that the release is installed again.
func litterOf(f *facts.Facts, o *kube.Object) (kube.ReleaseID, facts.Proof, bool) {
	if f.MarkedForRelease(o) {
		return o.Left.Release, byMark(o), f.MarkHolds(o) == kube.Yes
	}
	if f.AbandonedByItsRelease(o) {
		release, _ := o.HelmRelease()
		return release, asAbandoned, true
	}
	if release, left := f.HookOfGoneRelease(o); left {
		return release, asHook, true
	}
	release, left := f.ClaimOfGoneRelease(o)
	return release, asClaim, left
}
