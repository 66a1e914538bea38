package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Hook goes by the stored hooks.
var Hook = Proof{
	Name:  "Hook",
	Doc:   "It is [a hook that the release has run](safety-reference.md#hook-objects).",
	Gives: asHook,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return f.IsHookThatRan(o)
	},
}

var asHook = facts.Proof{Reason: reason.Hook, Traits: facts.Hook | facts.Listed | facts.LeftOnPurpose | facts.RestsOnRecords}
