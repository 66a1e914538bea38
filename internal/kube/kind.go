// Package kube has the words that all the other packages share: kinds, objects, the references between them, and the
// marks and field managers on them. It reads no cluster, and decides nothing.
package kube

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is a type of object, whatever the version that it is served under.
type Kind = schema.GroupKind

// The kinds that a rule names.
var (
	Pod                   = Kind{Kind: "Pod"}
	Service               = Kind{Kind: "Service"}
	Endpoints             = Kind{Kind: "Endpoints"}
	Secret                = Kind{Kind: "Secret"}
	ConfigMap             = Kind{Kind: "ConfigMap"}
	ServiceAccount        = Kind{Kind: "ServiceAccount"}
	Claim                 = Kind{Kind: "PersistentVolumeClaim"}
	Volume                = Kind{Kind: "PersistentVolume"}
	Namespace             = Kind{Kind: "Namespace"}
	Node                  = Kind{Kind: "Node"}
	ReplicationController = Kind{Kind: "ReplicationController"}
	PodTemplate           = Kind{Kind: "PodTemplate"}
	Deployment            = Kind{Group: "apps", Kind: "Deployment"}
	ReplicaSet            = Kind{Group: "apps", Kind: "ReplicaSet"}
	StatefulSet           = Kind{Group: "apps", Kind: "StatefulSet"}
	DaemonSet             = Kind{Group: "apps", Kind: "DaemonSet"}
	ControllerRevision    = Kind{Group: "apps", Kind: "ControllerRevision"}
	Job                   = Kind{Group: "batch", Kind: "Job"}
	CronJob               = Kind{Group: "batch", Kind: "CronJob"}
	EndpointSlice         = Kind{Group: "discovery.k8s.io", Kind: "EndpointSlice"}
	CRD                   = Kind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	APIService            = Kind{Group: "apiregistration.k8s.io", Kind: "APIService"}
	ValidatingWebhook     = Kind{Group: AdmissionGroup, Kind: "ValidatingWebhookConfiguration"}
	MutatingWebhook       = Kind{Group: AdmissionGroup, Kind: "MutatingWebhookConfiguration"}
	Lease                 = Kind{Group: "coordination.k8s.io", Kind: "Lease"}
	Ingress               = Kind{Group: "networking.k8s.io", Kind: "Ingress"}
	IngressClass          = Kind{Group: "networking.k8s.io", Kind: "IngressClass"}
	NetworkPolicy         = Kind{Group: "networking.k8s.io", Kind: "NetworkPolicy"}
	Role                  = Kind{Group: rbacv1.GroupName, Kind: "Role"}
	RoleBinding           = Kind{Group: rbacv1.GroupName, Kind: "RoleBinding"}
	ClusterRole           = Kind{Group: rbacv1.GroupName, Kind: "ClusterRole"}
	ClusterRoleBinding    = Kind{Group: rbacv1.GroupName, Kind: "ClusterRoleBinding"}
	StorageClass          = Kind{Group: "storage.k8s.io", Kind: "StorageClass"}
	CSIDriver             = Kind{Group: "storage.k8s.io", Kind: "CSIDriver"}
	PriorityClass         = Kind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	RuntimeClass          = Kind{Group: "node.k8s.io", Kind: "RuntimeClass"}
	K3sHelmChart          = Kind{Group: "helm.cattle.io", Kind: "HelmChart"}
	FluxHelmRelease       = Kind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	FleetBundleDeployment = Kind{Group: "fleet.cattle.io", Kind: "BundleDeployment"}
)

const AdmissionGroup = "admissionregistration.k8s.io"

// A suffix will not do here: gateway.networking.k8s.io and others like it are CRDs.
var builtInGroups = []string{
	"", "apps", "autoscaling", "batch", "extensions", "policy", AdmissionGroup,
	"apiextensions.k8s.io", "apiregistration.k8s.io", "certificates.k8s.io", "coordination.k8s.io",
	"discovery.k8s.io", "events.k8s.io", "flowcontrol.apiserver.k8s.io", "internal.apiserver.k8s.io",
	"networking.k8s.io", "node.k8s.io", "rbac.authorization.k8s.io", "resource.k8s.io",
	"scheduling.k8s.io", "storage.k8s.io", "storagemigration.k8s.io",
}

// Custom reports whether a CRD or an aggregated API serves the kind.
func Custom(kind Kind) bool { return !slices.Contains(builtInGroups, kind.Group) }

var movedFromExtensions = map[string]string{
	"Deployment": "apps", "ReplicaSet": "apps", "DaemonSet": "apps",
	"Ingress": "networking.k8s.io", "NetworkPolicy": "networking.k8s.io", "PodSecurityPolicy": "policy",
}

// KindOf names the kind by the group that serves it today, as old manifests and owner references do not.
func KindOf(apiVersion, kind string) Kind {
	gk := schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind()
	if group, moved := movedFromExtensions[kind]; moved && gk.Group == "extensions" {
		gk.Group = group
	}
	return gk
}

// companions lists what must be readable before anyone can say that an object left nothing behind.
var companions = map[Kind][]Kind{
	Deployment:            {ReplicaSet, Pod},
	ReplicaSet:            {Pod},
	ReplicationController: {Pod},
	StatefulSet:           {ControllerRevision, Pod, Claim},
	DaemonSet:             {ControllerRevision, Pod},
	CronJob:               {Job, Pod},
	Job:                   {Pod},
	Service:               {Endpoints, EndpointSlice},
	Claim:                 {Pod},
}

// Companions returns the kinds that Kubernetes makes for, or ties to, an object of this kind.
func Companions(kind Kind) []Kind { return companions[kind] }

// CommonLeftovers lists the kinds that a dead collector leaves behind most.
var CommonLeftovers = []Kind{Pod, ReplicaSet, ControllerRevision, Job, EndpointSlice}

// WorkloadKinds are pods, and Kubernetes' own kinds that make pods. A custom kind that does is known as their owner.
var WorkloadKinds = []Kind{Pod, ReplicaSet, ReplicationController, Deployment, StatefulSet, DaemonSet, Job, CronJob}

func IsWorkload(kind Kind) bool { return slices.Contains(WorkloadKinds, kind) }

// Runs reports whether Helm waits for a hook of this kind to finish.
func Runs(kind Kind) bool { return kind == Job || kind == Pod }

func IsStorage(kind Kind) bool { return kind == Claim || kind == Volume }

func HoldsData(kind Kind) bool { return IsStorage(kind) || kind == Secret }

// IsContainer reports whether deleting an object of this kind deletes others that it does not own.
func IsContainer(kind Kind) bool { return kind == CRD || kind == Namespace }

// InheritsAnnotations reports whether a controller copies its owner's annotations, Helm's too, onto the kind.
func InheritsAnnotations(o *Object) bool {
	return (o.Kind == ReplicaSet || o.Kind == ControllerRevision) && len(o.Owners) > 0
}
