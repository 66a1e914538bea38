package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// PrunedHook is for the migration Job of an upgrade that --history-max has pruned. Only the object itself can tell
// whose it is, so every sign must agree.
var PrunedHook = Proof{
	Name:  "PrunedHook",
	Doc:   "It is [a hook of a revision that is no longer stored](safety-reference.md#hook-objects), and has the release's label.",
	Gives: asHook,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		if !o.Annotated(track.HelmHook) || o.Namespace != f.Release.Namespace || len(o.Owners) > 0 {
			return false
		}
		labelled := f.HasReleaseLabel(o) || (kube.InstanceOf(o) == f.Release.Name && kube.TrackingOf(o.Labels).Release == "")
		return labelled && f.HasHelmAsManager(o) && f.Release.NoOlder(o) && !f.Release.UninstallBeganBefore(o)
	},
}
