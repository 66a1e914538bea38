package rule

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// Tracked rules out a copy that a person or a tool has made, which has the labels too.
var Tracked = Proof{
	Name: "Tracked",
	Doc: "It is a Pod, ReplicaSet, ControllerRevision or Job with no owner, and [the post-renderer's labels](safety-reference.md#tracking-labels) on it can" +
		" mean only this release.",
	Gives: asTracked,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		if len(o.Owners) > 0 || !slices.Contains(workloadPieces, o.Kind) || o.Annotated(track.HelmHook) || f.SuppliedByOthers(o) {
			return false
		}
		tracking := kube.TrackingOf(o.Labels)
		return f.Release.Tracking.Has(tracking) && f.TracksOnlyThisRelease(o, tracking)
	},
}

var asTracked = facts.Proof{Reason: reason.Tracked, Traits: facts.RestsOnLabels | facts.RestsOnRecords}

var workloadPieces = []kube.Kind{kube.Pod, kube.ReplicaSet, kube.ControllerRevision, kube.Job}
