package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// LeftHook is for a release that went without tidy, so that nothing but a label says whose the hook is.
var LeftHook = Proof{
	Name:  "LeftHook",
	Doc:   "It is a hook that Helm wrote, with the instance label of [a release that has gone](litter.md#releases-that-went-without-tidy).",
	Gives: asHook,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		_, left := f.HookOfGoneRelease(o)
		return left
	},
}

// LeftClaim is the same for a claim.
var LeftClaim = Proof{
	Name:  "LeftClaim",
	Doc:   "The StatefulSet controller made it, it has the instance label of a release that has gone, and it fits no StatefulSet.",
	Gives: asClaim,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		_, left := f.ClaimOfGoneRelease(o)
		return left
	},
}
