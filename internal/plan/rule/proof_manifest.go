package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Manifest also holds if the annotations name another release, so that the guard OtherRelease reports that.
var Manifest = Proof{
	Name:  "Manifest",
	Doc:   "The latest manifest lists it, and [the live object shows that Helm made it](safety-reference.md#manifest-objects).",
	Gives: facts.Proof{Reason: reason.Manifest, Traits: facts.InManifest | facts.Listed},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return f.InLatestManifest(o)
	},
}

// EarlierManifest insists on the annotations, because the name has been free since.
var EarlierManifest = Proof{
	Name:  "EarlierManifest",
	Doc:   "Only an earlier revision lists it, and it still has Helm's annotations for this release.",
	Gives: facts.Proof{Reason: reason.Manifest, Traits: facts.Listed | facts.Shed},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		listing, listed := f.Release.Manifest[o.Ref]
		return listed && !listing.Latest && !f.TookFreedName(o) && f.Release.AnnotatedOn(o)
	},
}

// KeptData lets --delete-data take later what was kept as data.
var KeptData = Proof{
	Name:  "KeptData",
	Doc:   "It is a claim, volume or Secret of the last manifest that an earlier uninstall has kept.",
	Gives: facts.Proof{Reason: reason.Manifest, Traits: facts.Listed | facts.LeftOnPurpose},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return kube.HoldsData(o.Kind) && f.Release.AnnotatedOn(o) && f.InLatestManifest(o)
	},
}
