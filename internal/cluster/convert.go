package cluster

import (
	"bytes"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/spec"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// What managed fields call these.
var (
	releaseNameField = []byte(`"f:` + track.HelmReleaseName + `"`)
	volumeModeField  = []byte(`"f:volumeMode"`) // which a claim gets when it is created, and never changes
	conversionField  = []byte(`lientConfig"`)   // clientConfig, or webhookClientConfig in v1beta1
)

// FromMetadata takes an object's metadata as the server has returned it.
func FromMetadata(kind kube.Kind, version schema.GroupVersionResource, m metav1.Object) *kube.Object {
	o := &kube.Object{
		Ref:        kube.Ref{Kind: kind, Namespace: m.GetNamespace(), Name: m.GetName()},
		APIVersion: version.GroupVersion().String(), UID: m.GetUID(), ResourceVersion: m.GetResourceVersion(),
		Labels: m.GetLabels(), Finalizers: m.GetFinalizers(), Created: m.GetCreationTimestamp().Time, Generation: m.GetGeneration(),
		CallsWebhook: kind == kube.CRD && len(m.GetManagedFields()) == 0,
	}
	if len(m.GetOwnerReferences()) == 0 { // only hooks are told by it, and there are many pods
		o.GenerateName = m.GetGenerateName()
	}
	for _, entry := range m.GetManagedFields() {
		if entry.Manager == track.MarkManager {
			continue
		}
		if kind == kube.Claim && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), volumeModeField) {
			o.CreatedBy = entry.Manager
		}
		if !slices.Contains(o.Managers, entry.Manager) {
			o.Managers = append(o.Managers, entry.Manager)
		}
		if o.AnnotatedBy == "" && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), releaseNameField) {
			o.AnnotatedBy = entry.Manager
		}
		if kind == kube.CRD && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), conversionField) {
			o.CallsWebhook = true
		}
	}
	annotations := m.GetAnnotations()
	if release, marked := o.Labels[track.LeftBy]; marked {
		o.Left, o.BadMark = kube.ParseLeft(release, annotations[track.Left], o.UID)
	}
	for key, value := range annotations {
		if !kube.ReadsAnnotation(key) {
			if delete(annotations, key); len(m.GetOwnerReferences()) == 0 && spec.CouldBeName(value) {
				o.NamesInAnnotations = append(o.NamesInAnnotations, value)
			}
		}
	}
	if len(annotations) > 0 {
		o.Annotations = annotations
	}
	if deadline := m.GetDeletionTimestamp(); deadline != nil {
		o.DeletionTimestamp = deadline.Time
	}
	if grace := m.GetDeletionGracePeriodSeconds(); grace != nil {
		o.GracePeriod = time.Duration(*grace) * time.Second
	}
	for _, owner := range m.GetOwnerReferences() {
		o.Owners = append(o.Owners, kube.Owner{
			Kind: kube.KindOf(owner.APIVersion, owner.Kind), Name: owner.Name, UID: owner.UID,
			Controller: owner.Controller != nil && *owner.Controller,
		})
	}
	return o
}

func decode[T any](u *unstructured.Unstructured) (*T, error) {
	var typed T
	return &typed, runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &typed)
}

// FromWhole takes an object as the server has returned it.
func FromWhole(kind kube.Kind, version schema.GroupVersionResource, u *unstructured.Unstructured) (*kube.Object, error) {
	o := FromMetadata(kind, version, u)
	o.Spec = spec.Read(kind, u)
	switch kind {
	case kube.Pod:
		return o, with(o, u, podFacts)
	case kube.StatefulSet:
		return o, with(o, u, statefulSetFacts)
	case kube.Job:
		return o, with(o, u, jobFacts)
	case kube.ValidatingWebhook, kube.MutatingWebhook:
		return o, with(o, u, webhookFacts)
	case kube.APIService:
		return o, with(o, u, apiServiceFacts)
	}
	return o, nil
}

func with[T any](o *kube.Object, u *unstructured.Unstructured, facts func(*kube.Object, *T)) error {
	typed, err := decode[T](u)
	if err == nil {
		facts(o, typed)
	}
	return err
}

func podFacts(o *kube.Object, pod *corev1.Pod) {
	o.Node = pod.Spec.NodeName
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			o.Mounts = append(o.Mounts, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			o.Mounts = append(o.Mounts, pod.Name+"-"+volume.Name)
		}
	}
}

func statefulSetFacts(o *kube.Object, set *appsv1.StatefulSet) {
	retention := set.Spec.PersistentVolumeClaimRetentionPolicy
	o.Set = &kube.ClaimSet{Disposable: retention != nil && retention.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType}
	if set.Spec.Replicas != nil {
		o.Set.Replicas = int(*set.Spec.Replicas)
	}
	if set.Spec.Ordinals != nil {
		o.Set.Start = int(set.Spec.Ordinals.Start)
	}
	if set.Spec.Selector != nil {
		o.Set.Labels = set.Spec.Selector.MatchLabels
	}
	for _, template := range set.Spec.VolumeClaimTemplates {
		o.Set.Templates = append(o.Set.Templates, template.Name)
	}
}

func jobFacts(o *kube.Object, job *batchv1.Job) {
	complete := slices.IndexFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == batchv1.JobComplete && c.Status == corev1.ConditionTrue
	})
	switch {
	case complete < 0:
	case job.Status.CompletionTime != nil:
		o.Succeeded = job.Status.CompletionTime.Time
	default:
		o.Succeeded = job.Status.Conditions[complete].LastTransitionTime.Time
	}
}

// webhookFacts reads mutating configurations too: the two kinds agree on where a webhook is.
func webhookFacts(o *kube.Object, configuration *admissionv1.ValidatingWebhookConfiguration) {
	for _, webhook := range configuration.Webhooks {
		o.Backends = append(o.Backends, Backend(webhook.ClientConfig.Service))
	}
}

// APIService is the part of an APIService that says where it is served, and how that goes.
type APIService struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Service *admissionv1.ServiceReference `json:"service"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

func apiServiceFacts(o *kube.Object, api *APIService) {
	if api.Spec.Service != nil {
		o.Backends = []kube.Ref{Backend(api.Spec.Service)}
	}
}

// Backend names the Service that a webhook or an APIService calls. For a URL it is the zero Ref.
func Backend(service *admissionv1.ServiceReference) kube.Ref {
	if service == nil {
		return kube.Ref{}
	}
	return kube.Ref{Kind: kube.Service, Namespace: service.Namespace, Name: service.Name}
}
