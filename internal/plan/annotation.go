package plan

import "github.com/helm-tidy/helm-tidy/internal/track"

// Marks that other tools leave on objects.
const (
	argoTrackingID     = "argocd.argoproj.io/tracking-id"
	argoInstance       = "argocd.argoproj.io/instance"
	argoHook           = "argocd.argoproj.io/hook"
	fluxHelmRelease    = "helm.toolkit.fluxcd.io/name"
	fluxKustomization  = "kustomize.toolkit.fluxcd.io/name"
	serviceAccountName = "kubernetes.io/service-account.name"
	serviceAccountUID  = "kubernetes.io/service-account.uid"
)

// ReadsAnnotation reports whether a rule looks at the annotation. The others are dropped on
// reading: they are large, and kubectl's last-applied one repeats a Secret's values.
func ReadsAnnotation(key string) bool {
	switch key {
	case track.HelmReleaseName, track.HelmReleaseNamespace, track.HelmHook, track.HelmResourcePolicy,
		argoTrackingID, argoHook, serviceAccountName, serviceAccountUID:
		return true
	}
	return false
}

func (o *Object) annotated(key string) bool {
	_, has := o.Annotations[key]
	return has
}

// helmOwner returns the release that the live annotations name, if any.
func (o *Object) helmOwner() (ReleaseID, bool) {
	id := ReleaseID{Name: o.Annotations[track.HelmReleaseName], Namespace: o.Annotations[track.HelmReleaseNamespace]}
	return id, id != ReleaseID{}
}

// FluxRelease returns the name of the HelmRelease that Flux applies the object for, if it does.
func (o *Object) FluxRelease() string { return o.Labels[fluxHelmRelease] }
