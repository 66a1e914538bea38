package kube

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

const (
	serviceAccountName = "kubernetes.io/service-account.name"
	ServiceAccountUID  = "kubernetes.io/service-account.uid"
)

// ReadsAnnotation reports whether a rule looks at the annotation. The others are dropped on
// reading: they are large, and kubectl's last-applied one repeats a Secret's values.
func ReadsAnnotation(key string) bool {
	switch key {
	case track.HelmReleaseName, track.HelmReleaseNamespace, track.HelmHook, track.HelmResourcePolicy, serviceAccountName, ServiceAccountUID:
		return true
	}
	return slices.ContainsFunc(deployerMarks, func(mark deployerMark) bool { return mark.key == key })
}

func (o *Object) Annotated(key string) bool {
	_, has := o.Annotations[key]
	return has
}

// HelmRelease returns the release that the live annotations name, if any.
func (o *Object) HelmRelease() (ReleaseID, bool) {
	id := ReleaseID{Name: o.Annotations[track.HelmReleaseName], Namespace: o.Annotations[track.HelmReleaseNamespace]}
	return id, id != ReleaseID{}
}

// FluxRelease returns the name of the HelmRelease that Flux applies the object for, if it does.
func (o *Object) FluxRelease() string { return o.Labels[FluxNameLabel] }

var instanceLabels = []string{track.Instance, track.LegacyInstance}

func InstanceOf(o *Object) string {
	for _, key := range instanceLabels {
		if value := o.Labels[key]; value != "" {
			return value
		}
	}
	return ""
}

// Tracking is the post-renderer's labels on one object.
type Tracking struct {
	Release   string `json:"release,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Workload  string `json:"workload,omitempty"`
}

// TrackingOf picks the tracking labels out of a set.
func TrackingOf(set labels.Set) Tracking {
	return Tracking{Release: set[track.Release], Namespace: set[track.ReleaseNamespace], Workload: set[track.Workload]}
}

// Present reports whether the labels name a release or a workload.
func (t Tracking) Present() bool { return t.Release != "" || t.Workload != "" }
