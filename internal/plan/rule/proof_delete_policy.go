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

// ReplacedHook can serve the hook as it is, so a keep policy holds.
var ReplacedHook = Proof{
	Name:  "ReplacedHook",
	Doc:   "A due delete hook replaces it, and it neither runs nor holds data or other objects.",
	Gives: asHook,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return !kube.Runs(o.Kind) && f.ReplacedByDueHook(o)
	},
}
