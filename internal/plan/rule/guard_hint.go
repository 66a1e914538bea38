package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// MayBeAnothers, like the other guards in this file, is only for hints.
var MayBeAnothers = Guard{
	Name: "MayBeAnothers", Reasons: []reason.Reason{reason.OtherRelease},
	Doc: "An object that another release lists, or may list because not all records could be read.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		if f.Release.AnnotatedOn(c.Object) {
			return facts.Objection{}, false
		}
		if !f.Others.ReadAbout(c.Ref) && (c.Proof.Is(facts.Unproven) || c.Kind != kube.Claim) {
			return facts.Objection{Reason: reason.OtherRelease, Detail: "may be another release's, as not all records could be read"}, true
		}
		if other := f.Others.ThatHas(c.Object); other != nil {
			return belongsTo("is also listed by %s", other.ReleaseID)
		}
		return facts.Objection{}, false
	},
}

// ByHand stands for the proof of an object that a person deletes with kubectl.
func ByHand(unproven bool) facts.Proof {
	proof := byFlag
	if unproven {
		proof.Traits |= facts.Unproven
	}
	return proof
}

// HoldsOthers is Shared without its flags.
var HoldsOthers = Guard{
	Name: "HoldsOthers", Reasons: []reason.Reason{reason.Shared},
	Doc: "A CRD or Namespace that is unproven, or holds an object.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		if !kube.IsContainer(c.Kind) {
			return facts.Objection{}, false
		}
		if c.Proof.Is(facts.Unproven) {
			return shared(mayHoldOthers, 0)
		}
		contents := f.Contents(c.Object)
		return facts.Objection{Reason: reason.Shared, Detail: contents.String()}, contents.Any()
	},
}

// UnprovenData exists because a wrong guess about data cannot be undone.
var UnprovenData = Guard{
	Name: "UnprovenData", Reasons: []reason.Reason{reason.Data},
	Doc: "An unproven object that is a bound claim or volume, or the password to one.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		stays := func(claim *kube.Object) bool { return !f.Run.Goes(claim.UID) }
		return facts.Objection{Reason: reason.Data, Detail: "may hold data"},
			c.Proof.Is(facts.Unproven) && (f.IsBound(c.Object) != kube.No || f.OpensData(c.Object, stays) == kube.Yes)
	},
}
