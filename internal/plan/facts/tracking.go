package facts

import (
	"cmp"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// TracksOnlyThisRelease reports whether the tracking labels, where the object is, can mean this release and no other.
func (f *Facts) TracksOnlyThisRelease(o *kube.Object, tracking kube.Tracking) bool {
	release := f.Release
	if !release.Tracking.Has(tracking) && tracking.Release != release.Name {
		return false
	}
	return release.LivesIn(cmp.Or(tracking.Namespace, o.Namespace)) && !slices.ContainsFunc(f.Others.All(), func(other *inventory.Inventory) bool {
		return other.Tracking.Has(tracking) && other.Reaches(o.Namespace)
	})
}

func (f *Facts) HasReleaseLabel(o *kube.Object) bool {
	tracking := kube.TrackingOf(o.Labels)
	return tracking.Release == f.Release.Name && f.TracksOnlyThisRelease(o, tracking)
}

// topLevelWorkloads are the kinds that the post-renderer labels and that make pods for as long as they live.
var topLevelWorkloads = []kube.Kind{
	kube.Deployment, kube.StatefulSet, kube.DaemonSet, kube.CronJob, kube.ReplicationController,
	{Group: "argoproj.io", Kind: "Rollout"}, {Group: "apps.openshift.io", Kind: "DeploymentConfig"},
	{Group: "apps.kruise.io", Kind: "CloneSet"}, {Group: "apps.kruise.io", Kind: "StatefulSet"}, {Group: "apps.kruise.io", Kind: "DaemonSet"},
}

func (f *Facts) LabelledWorkloads() []*kube.Object {
	if f.topLevel == nil {
		f.topLevel = []*kube.Object{}
		for o := range f.Cluster.All() {
			if slices.Contains(topLevelWorkloads, o.Kind) && f.HasReleaseLabel(o) {
				f.topLevel = append(f.topLevel, o)
			}
		}
	}
	return f.topLevel
}

// IsLabelledOrphan reports whether only the tracking label ties a piece of a workload to the release. A live workload
// with the same label means that the release runs without a record, as under Argo CD.
func (f *Facts) IsLabelledOrphan(o *kube.Object) bool {
	if len(o.Owners) > 0 || (!kube.Runs(o.Kind) && o.Kind != kube.ReplicaSet) || !f.HasReleaseLabel(o) || f.SuppliedByOthers(o) {
		return false
	}
	return f.Cluster.Complete(o.Namespace, topLevelWorkloads...) && !slices.ContainsFunc(f.LabelledWorkloads(), func(workload *kube.Object) bool {
		return workload.Namespace == o.Namespace || f.Release.Namespace != ""
	})
}

// HasEnded reports whether the object is a Job or Pod that is known to have succeeded or failed.
func (f *Facts) HasEnded(o *kube.Object) bool {
	return kube.Runs(o.Kind) && f.Cluster.SpecKnown(o) && o.Spec.Ended
}
