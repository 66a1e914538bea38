package plan

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

const (
	serviceAccountName = "kubernetes.io/service-account.name"
	serviceAccountUID  = "kubernetes.io/service-account.uid"
)

// ReadsAnnotation reports whether a rule looks at the annotation. The others are dropped on
// reading: they are large, and kubectl's last-applied one repeats a Secret's values.
func ReadsAnnotation(key string) bool {
	switch key {
	case track.HelmReleaseName, track.HelmReleaseNamespace, track.HelmHook, track.HelmResourcePolicy, serviceAccountName, serviceAccountUID:
		return true
	}
	return slices.ContainsFunc(deployerMarks, func(mark deployerMark) bool { return mark.key == key })
}

func (o *Object) annotated(key string) bool {
	_, has := o.Annotations[key]
	return has
}

// HelmRelease returns the release that the live annotations name, if any.
func (o *Object) HelmRelease() (ReleaseID, bool) {
	id := ReleaseID{Name: o.Annotations[track.HelmReleaseName], Namespace: o.Annotations[track.HelmReleaseNamespace]}
	return id, id != ReleaseID{}
}

// FluxRelease returns the name of the HelmRelease that Flux applies the object for, if it does.
func (o *Object) FluxRelease() string { return o.Labels[fluxHelmRelease] }
