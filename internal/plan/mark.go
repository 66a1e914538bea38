package plan

import (
	"cmp"
	"slices"
	"strings"
)

// meaning is what another tool says by a label or annotation.
type meaning int

const (
	// tracks says that the tool applies the object.
	tracks meaning = iota
	// namesDeployment says so too, but the tool may be the one that installed this very release.
	namesDeployment
	// doNotDelete is the tool's counterpart of helm.sh/resource-policy.
	doNotDelete
)

type deployerMark struct {
	tool    string
	meaning meaning
	key     string // a label or an annotation
	value   string // if set, the mark's value must be, or be a comma-separated list that has, this
	// qualifier is a second key that is needed to tell two deployments apart.
	qualifier string
}

const (
	argoCD          = "Argo CD"
	flux            = "Flux"
	fluxHelmRelease = "helm.toolkit.fluxcd.io/name"
	fleetHash       = "objectset.rio.cattle.io/hash"
)

var deployerMarks = []deployerMark{
	{tool: argoCD, meaning: doNotDelete, key: "argocd.argoproj.io/sync-options", value: "Delete=false"},
	{tool: argoCD, meaning: doNotDelete, key: "argocd.argoproj.io/sync-options", value: "Prune=false"},
	{tool: flux, meaning: doNotDelete, key: "kustomize.toolkit.fluxcd.io/prune", value: "disabled"},
	{tool: "Fleet", meaning: doNotDelete, key: "objectset.rio.cattle.io/prune", value: "false"},
	{tool: "kapp", meaning: doNotDelete, key: "kapp.k14s.io/delete-strategy", value: "orphan"},
	{tool: "kpt", meaning: doNotDelete, key: "cli-utils.sigs.k8s.io/on-remove", value: "keep"},
	{tool: "Config Sync", meaning: doNotDelete, key: "client.lifecycle.config.k8s.io/deletion", value: "detach"},

	{tool: argoCD, meaning: tracks, key: "argocd.argoproj.io/tracking-id"},
	{tool: argoCD, meaning: tracks, key: "argocd.argoproj.io/instance"},
	{tool: argoCD, meaning: tracks, key: "argocd.argoproj.io/hook"},
	{tool: flux, meaning: tracks, key: "kustomize.toolkit.fluxcd.io/name"},

	{tool: flux, meaning: namesDeployment, key: fluxHelmRelease, qualifier: "helm.toolkit.fluxcd.io/namespace"},
	{tool: "Fleet", meaning: namesDeployment, key: fleetHash},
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

// copiesMarks reports whether a controller gives the object the labels or annotations of its owner or template.
func copiesMarks(o *Object) bool {
	return inheritsAnnotations(o) || o.Kind == Endpoints || (len(o.Owners) > 0 && (o.Kind == EndpointSlice || o.Kind == Pod))
}
