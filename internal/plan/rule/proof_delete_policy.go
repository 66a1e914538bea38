package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// DeletePolicy never covers a CRD, which Helm does not delete either.
var DeletePolicy = Proof{
	Name: "DeletePolicy",
	Doc: "A [delete hook's](safety-reference.md#delete-hooks) policy removes it: this run created it and the hook has ended, or it is a Job or Pod that a " +
		"due hook replaces.",
	Gives: facts.Proof{Reason: reason.Hook, Traits: facts.Hook | facts.Listed | facts.ByDeletePolicy},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		created, byThisRun := f.Run.CreatedHook(o.UID)
		if created.Expired {
			return o.Kind != kube.CRD
		}
		_, due := f.Run.DueHooks[o.Ref] // if this run created it, the same Job is a pre-delete and a post-delete hook
		return due && kube.Runs(o.Kind) && (byThisRun || f.ReplacedByDueHook(o))
	},
}

// ReplacedHook is for what can serve the hook as it is, or what plain Helm would not replace. So a keep policy holds.
var ReplacedHook = Proof{
	Name:  "ReplacedHook",
	Doc:   "A due delete hook replaces it: it is a Job or Pod that the release has run, or it holds neither data nor other objects.",
	Gives: facts.Proof{Reason: asHook.Reason, Traits: asHook.Traits | facts.MakesWay},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		if _, due := f.Run.DueHooks[o.Ref]; due && kube.Runs(o.Kind) {
			return f.IsHookThatRan(o)
		}
		return f.ReplacedByDueHook(o)
	},
}
