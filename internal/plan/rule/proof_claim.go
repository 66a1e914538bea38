package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Claim leaves it to the guard Data to ask for the flag.
var Claim = Proof{
	Name:  "Claim",
	Doc:   "It is a PersistentVolumeClaim that [a StatefulSet of the release made](safety-reference.md#statefulset-claims), and that StatefulSet goes.",
	Gives: asClaim,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return f.MadeBySetThatGoes(o)
	},
}

var asClaim = facts.Proof{Reason: reason.Claim, Traits: facts.MadeBySet | facts.RestsOnRecords}
