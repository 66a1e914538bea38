package plan

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

// tracked proves an ownerless piece of a workload by the post-renderer's labels.
func tracked(p *planner, o *Object) (Reason, bool) {
	kinds := []Kind{Pod, ReplicaSet, ControllerRevision, Job}
	if len(o.Owners) > 0 || !slices.Contains(kinds, o.Kind) || o.annotated(track.HelmHook) {
		return "", false
	}
	tracking := TrackingOf(o.Labels)
	return ReasonTracked, p.Release.Tracking.Has(tracking) && p.carries(o, tracking)
}

// carries reports whether the tracking labels, where the object is, can mean this release and no other.
func (p *planner) carries(o *Object, tracking Tracking) bool {
	release := p.Release
	if !release.Tracking.Has(tracking) && tracking.Release != release.Name {
		return false
	}
	namespace := tracking.Namespace
	if namespace == "" {
		namespace = o.Namespace
	}
	return release.livesIn(namespace) && !slices.ContainsFunc(p.Others, func(other *Release) bool {
		return other.Tracking.Has(tracking) && other.reaches(o.Namespace)
	})
}

func (r *Release) reaches(namespace string) bool {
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
