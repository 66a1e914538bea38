package plan

import (
	"cmp"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

var workloadPieces = []Kind{Pod, ReplicaSet, ControllerRevision, Job}

// tracked proves an ownerless piece of a workload by the post-renderer's labels. A copy that a person or
// a tool has made has those too.
func tracked(v view, o *Object) (Proof, bool) {
	if len(o.Owners) > 0 || !slices.Contains(workloadPieces, o.Kind) || o.annotated(track.HelmHook) || suppliedByOthers(v, o) {
		return NoProof, false
	}
	tracking := TrackingOf(o.Labels)
	return ProofTracked, v.release().Tracking.Has(tracking) && tracksOnlyThisRelease(v, o, tracking)
}

// tracksOnlyThisRelease reports whether the tracking labels, where the object is, can mean this release and no other.
func tracksOnlyThisRelease(v view, o *Object, tracking Tracking) bool {
	release := v.release()
	if !release.Tracking.Has(tracking) && tracking.Release != release.Name {
		return false
	}
	return release.livesIn(cmp.Or(tracking.Namespace, o.Namespace)) && !slices.ContainsFunc(v.otherReleases(), func(other *Inventory) bool {
		return other.Tracking.Has(tracking) && other.reaches(o.Namespace)
	})
}

func (r *Inventory) reaches(namespace string) bool {
	if r.Namespace == namespace {
		return true
	}
	for ref := range r.Manifest {
		if ref.Namespace == namespace {
			return true
		}
	}
	return false
}
