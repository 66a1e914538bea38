package differential

import (
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

type kind string

const (
	claim              kind = "PersistentVolumeClaim"
	clusterRole        kind = "ClusterRole"
	configMap          kind = "ConfigMap"
	controllerRevision kind = "ControllerRevision"
	crd                kind = "CustomResourceDefinition"
	deployment         kind = "Deployment"
	endpoints          kind = "Endpoints"
	endpointSlice      kind = "EndpointSlice"
	job                kind = "Job"
	lease              kind = "Lease"
	namespace          kind = "Namespace"
	pod                kind = "Pod"
	replicaSet         kind = "ReplicaSet"
	rbacRole           kind = "Role"
	roleBinding        kind = "RoleBinding"
	secret             kind = "Secret"
	service            kind = "Service"
	serviceAccount     kind = "ServiceAccount"
	statefulSet        kind = "StatefulSet"
	// gadget is a custom kind that the cluster serves already, and widget one whose CRD the chart ships.
	gadget kind = "Gadget"
	widget kind = "Widget"
)

const gadgetGroup = "platform.example.com"

// resources has every kind that a draw can give rise to. A Widget's group is its twin's own.
var resources = map[kind]schema.GroupResource{
	claim:              {Resource: "persistentvolumeclaims"},
	clusterRole:        {Group: "rbac.authorization.k8s.io", Resource: "clusterroles"},
	configMap:          {Resource: "configmaps"},
	controllerRevision: {Group: "apps", Resource: "controllerrevisions"},
	crd:                {Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"},
	deployment:         {Group: "apps", Resource: "deployments"},
	endpoints:          {Resource: "endpoints"},
	endpointSlice:      {Group: "discovery.k8s.io", Resource: "endpointslices"},
	job:                {Group: "batch", Resource: "jobs"},
	lease:              {Group: "coordination.k8s.io", Resource: "leases"},
	namespace:          {Resource: "namespaces"},
	pod:                {Resource: "pods"},
	replicaSet:         {Group: "apps", Resource: "replicasets"},
	rbacRole:           {Group: "rbac.authorization.k8s.io", Resource: "roles"},
	roleBinding:        {Group: "rbac.authorization.k8s.io", Resource: "rolebindings"},
	secret:             {Resource: "secrets"},
	service:            {Resource: "services"},
	serviceAccount:     {Resource: "serviceaccounts"},
	statefulSet:        {Group: "apps", Resource: "statefulsets"},
	gadget:             {Group: gadgetGroup, Resource: "gadgets"},
	widget:             {Resource: "widgets"},
}

func (k kind) clusterScoped() bool { return k == clusterRole || k.container() }

// container is true of the kinds whose deletion takes other objects along, with or without the garbage collector.
func (k kind) container() bool { return k == crd || k == namespace }

func (k kind) holdsData() bool { return k == claim || k == secret }

func (k kind) runsToCompletion() bool { return k == job || k == pod }

// Labels, annotations and finalizers, spelled out so that the test does not follow the product if that misspells one.
const (
	instanceLabel          = "app.kubernetes.io/instance"
	tidyReleaseLabel       = "helm-tidy/release"
	tidyNamespaceLabel     = "helm-tidy/release-namespace"
	hookAnnotation         = "helm.sh/hook"
	deletePolicyAnnotation = "helm.sh/hook-delete-policy"
	keepAnnotation         = "helm.sh/resource-policy"
	argoTrackingAnnotation = "argocd.argoproj.io/tracking-id"
	// stuckFinalizer belongs to no controller, so it is never lifted.
	stuckFinalizer = "example.com/never-lifted"
)

// ref names an object.
type ref struct {
	kind            kind
	namespace, name string
}

func (r ref) String() string {
	if r.namespace == "" {
		return fmt.Sprintf("%s/%s", r.kind, r.name)
	}
	return fmt.Sprintf("%s/%s in %s", r.kind, r.name, r.namespace)
}

// home is a twin's release namespace. Its other namespaces and its cluster-scoped objects are named after it.
type home string

func (h home) chartNamespace() string  { return string(h) + "-chart" }
func (h home) tenantNamespace() string { return string(h) + "-tenant" }
func (h home) widgetGroup() string     { return string(h) + ".example.com" }
func (h home) widgetCRD() ref          { return ref{kind: crd, name: "widgets." + h.widgetGroup()} }

// ref names an object in the release's namespace, or at cluster scope.
func (h home) ref(k kind, name string) ref {
	if k.clusterScoped() {
		return ref{kind: k, name: string(h) + "-" + name}
	}
	return ref{kind: k, namespace: string(h), name: name}
}

func (h home) resource(k kind) schema.GroupVersionResource {
	resource := resources[k].WithVersion("v1")
	if k == widget {
		resource.Group = h.widgetGroup()
	}
	return resource
}

func (h home) apiVersion(k kind) string { return h.resource(k).GroupVersion().String() }

// blueprint is what differs between the objects of a kind, whoever creates them.
type blueprint struct {
	ref
	// generateName makes the name a prefix.
	generateName        bool
	labels, annotations map[string]string
	finalizers          []string
	owners              []metav1.OwnerReference
	// fails makes a Job fail.
	fails bool
	// mounts are the Secrets that a workload's pods have as volumes.
	mounts []string
	// holder is who holds a Lease.
	holder string
}

func (b blueprint) yaml(h home) string {
	meta := metav1.ObjectMeta{
		Name: b.name, Namespace: b.namespace, Labels: b.labels, Annotations: b.annotations,
		Finalizers: b.finalizers, OwnerReferences: b.owners,
	}
	if b.generateName {
		meta.Name, meta.GenerateName = "", b.name
	}
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: %s\n%s\n", h.apiVersion(b.kind), b.kind, inline(meta), b.body())
}

func (b blueprint) body() string {
	const claimSpec = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	containers := "containers: [{name: main, image: app}]"
	if b.fails {
		containers = "containers: [{name: main, image: fail}]"
	}
	volumes := make([]string, len(b.mounts))
	for i, name := range b.mounts {
		volumes[i] = fmt.Sprintf("{name: %[1]s, secret: {secretName: %[1]s}}", name)
	}
	containers += ", volumes: [" + strings.Join(volumes, ", ") + "]"
	selector := map[string]string{"app": b.name}
	if instance := b.labels[instanceLabel]; instance != "" {
		selector[instanceLabel] = instance
	}
	pods := fmt.Sprintf("selector: {matchLabels: %[1]s}, template: {metadata: {labels: %[1]s}, spec: {%[2]s}}", inline(selector), containers)

	switch b.kind {
	case claim:
		return "spec: " + claimSpec
	case deployment:
		return "spec: {" + pods + "}"
	case statefulSet:
		return "spec: {serviceName: db, " + pods + ", volumeClaimTemplates: [{metadata: {name: data}, spec: " + claimSpec + "}]}"
	case job:
		return "spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, " + containers + "}}}"
	case pod:
		return "spec: {restartPolicy: Never, " + containers + "}"
	case service:
		return "spec: {selector: " + inline(selector) + ", ports: [{port: 80}]}"
	case lease:
		return "spec: {holderIdentity: " + b.holder + "}"
	case rbacRole:
		return `rules: [{apiGroups: [""], resources: [secrets], verbs: [create]}]`
	case roleBinding:
		return "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: " + b.name + "}\nsubjects: [{kind: ServiceAccount, name: default}]"
	case crd:
		plural, group, _ := strings.Cut(b.name, ".")
		defined := map[string]kind{"widgets": widget, "gadgets": gadget}[plural]
		return fmt.Sprintf("spec: {group: %s, scope: Namespaced, names: {kind: %s, plural: %s}, versions: "+
			"[{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}", group, defined, plural)
	default:
		return ""
	}
}

// inline writes a value as YAML on one line.
func inline[T metav1.ObjectMeta | map[string]string](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // neither type can fail
	}
	return string(text)
}
