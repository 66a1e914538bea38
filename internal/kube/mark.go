package kube

import (
	"cmp"
	"slices"
	"strings"
)

// Meaning is what another tool says by a label or annotation.
type Meaning int

const (
	// Tracks says that the tool applies the object.
	Tracks Meaning = iota
	// NamesDeployment says so too, but the tool may be the one that installed this very release.
	NamesDeployment
	// DoNotDelete is the tool's counterpart of helm.sh/resource-policy.
	DoNotDelete
)

type deployerMark struct {
	tool    string
	meaning Meaning
	key     string // a label or an annotation
	value   string // if set, the mark's value must be, or be a comma-separated list that has, this
	// qualifier is a second key that is needed to tell two deployments apart.
	qualifier string
}

// Names of deployers, and the labels by which they name a deployment.
const (
	ArgoCD         = "Argo CD"
	Flux           = "Flux"
	FluxNameLabel  = "helm.toolkit.fluxcd.io/name"
	FleetHashLabel = "objectset.rio.cattle.io/hash"
)

var deployerMarks = []deployerMark{
	{tool: ArgoCD, meaning: DoNotDelete, key: "argocd.argoproj.io/sync-options", value: "Delete=false"},
	{tool: ArgoCD, meaning: DoNotDelete, key: "argocd.argoproj.io/sync-options", value: "Prune=false"},
	{tool: Flux, meaning: DoNotDelete, key: "kustomize.toolkit.fluxcd.io/prune", value: "disabled"},
	{tool: "Fleet", meaning: DoNotDelete, key: "objectset.rio.cattle.io/prune", value: "false"},
	{tool: "kapp", meaning: DoNotDelete, key: "kapp.k14s.io/delete-strategy", value: "orphan"},
	{tool: "kpt", meaning: DoNotDelete, key: "cli-utils.sigs.k8s.io/on-remove", value: "keep"},
	{tool: "Config Sync", meaning: DoNotDelete, key: "client.lifecycle.config.k8s.io/deletion", value: "detach"},

	{tool: ArgoCD, meaning: Tracks, key: "argocd.argoproj.io/tracking-id"},
	{tool: ArgoCD, meaning: Tracks, key: "argocd.argoproj.io/instance"},
	{tool: ArgoCD, meaning: Tracks, key: "argocd.argoproj.io/hook"},
	{tool: Flux, meaning: Tracks, key: "kustomize.toolkit.fluxcd.io/name"},

	{tool: Flux, meaning: NamesDeployment, key: FluxNameLabel, qualifier: "helm.toolkit.fluxcd.io/namespace"},
	{tool: "Fleet", meaning: NamesDeployment, key: FleetHashLabel},
}

// Argo CD 2 tracks objects by a label that Helm charts use too, so its field manager is the only sure sign.
var argoManagers = []string{"argocd-controller", "argocd-application-controller"}

// Mark is one of the marks of another deployer, with the value that an object gives it.
type Mark struct {
	Key       string `json:"key"`
	Value     string `json:"value"`
	Qualifier string `json:"qualifier,omitempty"`
}

func (m deployerMark) on(labels, annotations map[string]string) (Mark, bool) {
	value := cmp.Or(labels[m.key], annotations[m.key])
	if value == "" {
		return Mark{}, false
	}
	matches := m.value == "" || slices.ContainsFunc(strings.Split(value, ","), func(item string) bool {
		return strings.EqualFold(strings.TrimSpace(item), m.value)
	})
	return Mark{Key: m.key, Value: value, Qualifier: labels[m.qualifier]}, matches
}

// MarksOf returns the other deployers' marks among an object's labels and annotations.
func MarksOf(labels, annotations map[string]string) []Mark {
	var marks []Mark
	for _, known := range deployerMarks {
		if mark, has := known.on(labels, annotations); has {
			marks = append(marks, mark)
		}
	}
	return marks
}

// CopiesMarks reports whether a controller gives the object the labels or annotations of its owner or template.
func CopiesMarks(o *Object) bool {
	return InheritsAnnotations(o) || o.Kind == Endpoints || (len(o.Owners) > 0 && (o.Kind == EndpointSlice || o.Kind == Pod))
}

// DeploymentKinds are the objects by which deployers are asked for a release.
var DeploymentKinds = []Kind{FluxHelmRelease, FleetBundleDeployment, K3sHelmChart}

// DeployerMarks returns the object's marks, each with the tool that it is from and what that means by it.
func (o *Object) DeployerMarks() []FoundMark {
	var found []FoundMark
	for _, known := range deployerMarks {
		if mark, has := known.on(o.Labels, o.Annotations); has {
			found = append(found, FoundMark{Mark: mark, Tool: known.tool, Meaning: known.meaning, Item: known.value})
		}
	}
	return found
}

// FoundMark is a Mark on a live object.
type FoundMark struct {
	Mark
	Tool    string
	Meaning Meaning
	Item    string // the part of the value that has the meaning, if not all values do
}

// ArgoManager returns the object's field manager that is Argo CD, if it has one.
func (o *Object) ArgoManager() string {
	if i := slices.IndexFunc(o.Managers, func(name string) bool { return slices.Contains(argoManagers, name) }); i >= 0 {
		return o.Managers[i]
	}
	return ""
}
