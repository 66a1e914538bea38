package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// Marked gives the proof that the object had when it was kept, and asks for the flags that it needed then.
var Marked = Proof{
	Name:     "Marked",
	Doc:      "It has [the mark](litter.md#marks) of an uninstall that kept it, and that release is not installed. The reason is that of the proof which it had then.",
	Holds:    func(f *facts.Facts, o *kube.Object) bool { return f.MarkHolds(o) == kube.Yes },
	GivesFor: byMark,
}

func byMark(o *kube.Object) facts.Proof {
	proof := facts.Proof{Reason: o.Left.Proof, Needs: o.Left.Needs, Traits: facts.Marked | facts.Listed | facts.ByFlag | facts.RestsOnRecords}
	if o.Kind == kube.CRD && proof.Needs.Has(optin.All) {
		proof.Traits |= facts.LiftsKeepPolicy
	}
	return proof
}
