package differential

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

type kind string

const (
	claim              kind = "PersistentVolumeClaim"
	clusterRole        kind = "ClusterRole"
	clusterRoleBinding kind = "ClusterRoleBinding"
	configMap          kind = "ConfigMap"
	controllerRevision kind = "ControllerRevision"
	crd                kind = "CustomResourceDefinition"
	cronJob            kind = "CronJob"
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
	clusterRoleBinding: {Group: "rbac.authorization.k8s.io", Resource: "clusterrolebindings"},
	configMap:          {Resource: "configmaps"},
	controllerRevision: {Group: "apps", Resource: "controllerrevisions"},
	crd:                {Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"},
	cronJob:            {Group: "batch", Resource: "cronjobs"},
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

func (k kind) clusterScoped() bool {
	return k == clusterRole || k == clusterRoleBinding || k.container()
}

// container is true of the kinds whose deletion takes other objects along, with or without the garbage collector.
func (k kind) container() bool { return k == crd || k == namespace }

func (k kind) holdsData() bool { return k == claim || k == secret }

func (k kind) custom() bool { return k == gadget || k == widget }

func (k kind) hasPodSpec() bool {
	return slices.Contains([]kind{pod, replicaSet, deployment, statefulSet, job, cronJob}, k)
}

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
	protectLabel           = "helm-tidy/protect"
	deleteDataLabel        = "helm-tidy/delete-data"
	inventoryLabel         = "helm-tidy/inventory"
	fluxNameLabel          = "helm.toolkit.fluxcd.io/name"
	fluxNamespaceLabel     = "helm.toolkit.fluxcd.io/namespace"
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

// apiPath returns the path under which the API server serves the kind's group.
func (h home) apiPath(k kind) string {
	if h.resource(k).Group == "" {
		return "/api/v1"
	}
	return "/apis/" + h.apiVersion(k)
}

// path returns the path of an object in the release's namespace.
func (h home) path(name ref) string {
	return fmt.Sprintf("%s/namespaces/%s/%s/%s", h.apiPath(name.kind), name.namespace, resources[name.kind].Resource, name.name)
}

// blueprint is what differs between the objects of a kind, whoever creates them.
type blueprint struct {
	ref
	// generateName makes the name a prefix.
	generateName        bool
	labels, annotations map[string]string
	finalizers          []string
	owners              []metav1.OwnerReference
	workload
	// writes is a Secret that a Role names for writing.
	writes string
	// holder is who holds a Lease.
	holder string
}

func (b blueprint) yaml(h home) string {
	if b.variant != "" {
		b.labels = withEntry(b.labels, variantLabel, string(b.variant))
	}
	meta := metav1.ObjectMeta{
		Name: b.name, Namespace: b.namespace, Labels: b.labels, Annotations: b.annotations,
		Finalizers: b.finalizers, OwnerReferences: b.owners,
	}
	if b.generateName {
		meta.Name, meta.GenerateName = "", b.name
	}
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: %s\n%s\n", h.apiVersion(b.kind), b.kind, inline(meta), b.body())
}

const claimSpec = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"

func (b blueprint) body() string {
	switch b.kind {
	case claim:
		return "spec: " + claimSpec
	case deployment:
		return "spec: {" + b.replicatedPods() + "}"
	case statefulSet:
		retention := ""
		if b.variant == disposableClaims {
			retention = ", persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}"
		}
		return "spec: {serviceName: db, " + b.replicatedPods() + retention + ", volumeClaimTemplates: [{metadata: {name: data}, spec: " + claimSpec + "}]}"
	case job:
		return "spec: " + b.jobSpec()
	case cronJob:
		return "spec: {schedule: '@daily', suspend: true, jobTemplate: {spec: " + b.jobSpec() + "}}"
	case pod:
		return "spec: {restartPolicy: Never, " + b.podSpec() + "}"
	case service:
		return "spec: {selector: " + inline(b.selector()) + ", ports: [{port: 80}]}"
	case lease:
		return "spec: {holderIdentity: " + b.holder + "}"
	case rbacRole:
		return b.rules()
	case roleBinding, clusterRoleBinding:
		return b.binding()
	case crd:
		plural, group, _ := strings.Cut(b.name, ".")
		defined := map[string]kind{"widgets": widget, "gadgets": gadget}[plural]
		return fmt.Sprintf("spec: {group: %s, scope: Namespaced, names: {kind: %s, plural: %s}, versions: "+
			"[{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}", group, defined, plural)
	default:
		return ""
	}
}

func (b blueprint) rules() string {
	switch {
	case b.name != operatorsRole:
		return `rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`
	case b.writes == "":
		return `rules: [{apiGroups: [""], resources: [secrets], verbs: [create]}]`
	default:
		return `rules: [{apiGroups: [""], resources: [secrets], verbs: [create]}, ` +
			`{apiGroups: [""], resources: [secrets], verbs: [update], resourceNames: [` + b.writes + `]}]`
	}
}

func (b blueprint) binding() string {
	roleRef, subject := "", "{kind: User, name: ops}"
	for _, u := range b.uses {
		if u.as == subjectOfBinding {
			subject = fmt.Sprintf("{kind: ServiceAccount, name: %s, namespace: %s}", u.name, u.namespace)
		} else {
			roleRef = fmt.Sprintf("{apiGroup: rbac.authorization.k8s.io, kind: %s, name: %s}", u.kind, u.name)
		}
	}
	return "roleRef: " + roleRef + "\nsubjects: [" + subject + "]"
}

// inline writes a value as YAML on one line.
func inline[T metav1.ObjectMeta | map[string]string](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // neither type can fail
	}
	return string(text)
}
