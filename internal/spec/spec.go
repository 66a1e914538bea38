// Package spec reads from an object, stored or live, the few facts that the planner's rules need beyond
// its metadata: what it points at, who its pods run as, and what its RBAC grants.
package spec

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Read never fails. A failed revision may store what the API server refused, and a field of the wrong type says nothing.
func Read(kind kube.Kind, object *unstructured.Unstructured) *kube.Spec {
	s := &kube.Spec{}
	switch kind {
	case kube.Secret, kube.ConfigMap:
	case kube.CRD:
		s.Webhook = conversionService(object)
	case kube.Role, kube.ClusterRole:
		s.Rules = as[rbacv1.ClusterRole](object).Rules
	case kube.RoleBinding, kube.ClusterRoleBinding:
		binding := as[rbacv1.RoleBinding](object)
		role := kube.Ref{Kind: kube.Kind{Group: rbacv1.GroupName, Kind: binding.RoleRef.Kind}, Name: binding.RoleRef.Name}
		s.Binding = &kube.Binding{Role: role, Subjects: binding.Subjects}
	case kube.Lease:
		s.Lock = lock(as[coordinationv1.Lease](object).Spec)
	case kube.Volume:
		readVolume(s, as[corev1.PersistentVolume](object))
	case kube.StorageClass:
		s.Drivers = []string{text(object, "provisioner")}
	case kube.FluxHelmRelease:
		s.AsksFor = askedByFlux(object)
	case kube.FleetBundleDeployment:
		s.AsksFor = askedByFleet(object)
	case kube.K3sHelmChart:
		s.AsksFor = askedByK3s(object)
	default:
		readFields(s, object)
		s.Account = account(kind, object)
		if kube.Custom(kind) {
			s.StatusNames = statusNames(object)
		}
	}
	switch kind {
	case kube.Claim:
		s.Storage = claimStorage(as[corev1.PersistentVolumeClaim](object))
	case kube.Pod:
		phase := corev1.PodPhase(text(object, "status", "phase"))
		s.Ended = phase == corev1.PodSucceeded || phase == corev1.PodFailed
	case kube.Job:
		s.Ended = slices.ContainsFunc(as[batchv1.Job](object).Status.Conditions, func(c batchv1.JobCondition) bool {
			return (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue
		})
	}
	return s
}

func as[T any](object *unstructured.Unstructured) *T {
	var typed T
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed) // see Read
	return &typed
}

func text(object *unstructured.Unstructured, path ...string) string {
	value, _, _ := unstructured.NestedString(object.Object, path...)
	return value
}

// podSpecs says where each of Kubernetes' workloads has its pods' spec.
var podSpecs = map[kube.Kind][]string{
	kube.Pod:         {"spec"},
	kube.PodTemplate: {"template", "spec"},
	kube.CronJob:     {"spec", "jobTemplate", "spec", "template", "spec"},
}

// account also serves the custom kinds that have a pod template where a Deployment has it.
func account(kind kube.Kind, object *unstructured.Unstructured) string {
	path, special := podSpecs[kind]
	if !special {
		path = []string{"spec", "template", "spec"}
	}
	field := func(name string) []string { return append(path[:len(path):len(path)], name) }
	if _, hasPods, _ := unstructured.NestedFieldNoCopy(object.Object, field("containers")...); !hasPods {
		return ""
	}
	return cmp.Or(text(object, field("serviceAccountName")...), text(object, field("serviceAccount")...), "default")
}

func lock(lease coordinationv1.LeaseSpec) *kube.Lock {
	state := &kube.Lock{}
	if lease.HolderIdentity != nil {
		state.Holder = *lease.HolderIdentity
	}
	if lease.RenewTime != nil && lease.LeaseDurationSeconds != nil {
		state.Expires = lease.RenewTime.Add(time.Duration(*lease.LeaseDurationSeconds) * time.Second)
	}
	return state
}

// claimStorage counts a claim that names a volume as bound, whatever its phase: it is about to be, or it was.
func claimStorage(claim *corev1.PersistentVolumeClaim) *kube.Storage {
	size := claim.Status.Capacity.Storage()
	if size.IsZero() {
		size = claim.Spec.Resources.Requests.Storage()
	}
	phase := claim.Status.Phase
	return &kube.Storage{Bound: claim.Spec.VolumeName != "" || phase == corev1.ClaimBound || phase == corev1.ClaimLost, Size: size.String()}
}

func readVolume(s *kube.Spec, whole *corev1.PersistentVolume) {
	volume := whole.Spec
	s.Storage = &kube.Storage{Bound: volume.ClaimRef != nil && volume.ClaimRef.UID != "", Size: volume.Capacity.Storage().String()}
	if volume.StorageClassName != "" {
		s.Pointers = []kube.Pointer{{Ref: kube.Ref{Kind: kube.StorageClass, Name: volume.StorageClassName}, UseOnly: true}}
	}
	if volume.CSI != nil {
		s.Drivers = []string{volume.CSI.Driver}
	}
	if claim := volume.ClaimRef; claim != nil {
		s.Volume = &kube.VolumeUse{
			Claim:    kube.OwnerKey{Ref: kube.Ref{Kind: kube.Claim, Namespace: claim.Namespace, Name: claim.Name}, UID: claim.UID},
			Retained: volume.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain,
			Released: whole.Status.Phase == corev1.VolumeReleased || whole.Status.Phase == corev1.VolumeFailed,
		}
	}
}

func conversionService(definition *unstructured.Unstructured) *kube.Ref {
	field := func(name string) string {
		return text(definition, "spec", "conversion", "webhook", "clientConfig", "service", name)
	}
	if field("name") == "" {
		return nil
	}
	return &kube.Ref{Kind: kube.Service, Namespace: field("namespace"), Name: field("name")}
}
