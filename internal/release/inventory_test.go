package release

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart"
	helm "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

func gather(t *testing.T, revisions ...helm.Release) (*inventory.Inventory, error) {
	t.Helper()
	inventory := newInventory(stored("").stamp, map[kube.Kind]kube.Type{kube.Volume: {}, kube.CRD: {}})
	for i, revision := range revisions {
		revision.Namespace, revision.Info = "apps", &helm.Info{}
		raw, err := json.Marshal(revision)
		require.NoError(t, err)
		parsed, err := parser{}.revision(stored(string(raw)))
		if err != nil {
			return nil, err
		}
		inventory.add(parsed, i == len(revisions)-1, len(revisions))
	}
	return inventory.Inventory, nil
}

func inApps(kind kube.Kind, name string) kube.Ref {
	return kube.Ref{Kind: kind, Namespace: "apps", Name: name}
}

func TestObjectsArePlacedAsHelmPlacesThem(t *testing.T) {
	release, err := gather(t, helm.Release{Manifest: `
# only a comment
---
{apiVersion: extensions/v1beta1, kind: Deployment, metadata: {name: old, annotations: null}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk, namespace: ignored}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: far, namespace: other, labels: {number: 1}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: 2024}}
---
{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: SecretList, items: [{metadata: {name: nested}}]}]}
---
{apiVersion: example.com/v1, kind: AllowList, metadata: {name: custom}, spec: [odd]}
`})
	require.NoError(t, err)
	assert.Equal(t, sets.New(inApps(kube.Deployment, "old"), kube.Ref{Kind: kube.Volume, Name: "disk"},
		kube.Ref{Kind: kube.ConfigMap, Namespace: "other", Name: "far"}, inApps(kube.ConfigMap, "2024"), inApps(kube.Secret, "nested"),
		inApps(kube.Kind{Group: "example.com", Kind: "AllowList"}, "custom")), release.Refs())
	assert.Equal(t, "demo", release.StorageNamespace)
}

func TestTheNewestRevisionToListAnObjectSaysWhetherToKeepIt(t *testing.T) {
	configMap := func(name, annotations string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + ", annotations: {" + annotations + "}}}"
	}
	const keep, next = "helm.sh/resource-policy: keep", "\n---\n"
	release, err := gather(t,
		helm.Release{Manifest: configMap("dropped", keep) + next + configMap("released", keep)},
		helm.Release{Manifest: configMap("released", "") + next + configMap("twice", keep) + next + configMap("twice", "") + next +
			"{apiVersion: v1, kind: List, items: [" + configMap("listed", keep) + "]}"})
	require.NoError(t, err)
	assert.Equal(t, map[kube.Ref]inventory.Listing{
		inApps(kube.ConfigMap, "dropped"): {Keep: true}, inApps(kube.ConfigMap, "released"): {Latest: true},
		inApps(kube.ConfigMap, "twice"): {Latest: true, Keep: true}, inApps(kube.ConfigMap, "listed"): {Latest: true, Keep: true},
	}, release.Manifest)
}

func TestAnInstallHookHasRunOnceThereIsASecondRevision(t *testing.T) {
	revision := helm.Release{Hooks: []*helm.Hook{
		{Manifest: "{apiVersion: v1, kind: Pod, metadata: {name: install}}", Events: []helm.HookEvent{helm.HookPreInstall}},
		{Manifest: "{apiVersion: v1, kind: Pod, metadata: {name: test}}", Events: []helm.HookEvent{helm.HookTest}},
	}}
	first, err := gather(t, revision)
	require.NoError(t, err)
	assert.False(t, first.Hooks[inApps(kube.Pod, "install")].Ran)

	second, err := gather(t, revision, revision)
	require.NoError(t, err)
	assert.Equal(t, map[kube.Ref]inventory.Hook{inApps(kube.Pod, "install"): {Ran: true}, inApps(kube.Pod, "test"): {}}, second.Hooks)
}

func TestAWorkloadGivesItsSelectorClaimsAndTrackingLabels(t *testing.T) {
	release, err := gather(t, helm.Release{
		Manifest: `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {helm-tidy/release: "1"}}}
  volumeClaimTemplates: [{metadata: {name: data}}]`,
		Chart: &chart.Chart{Files: []*chart.File{
			{Name: "crds/a.yaml", Data: []byte("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.b}}")},
			{Name: "docs/a.yaml", Data: []byte("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: c.d}}")},
		}},
	})
	require.NoError(t, err)
	listing := release.Manifest[inApps(kube.StatefulSet, "db")]
	assert.Equal(t, "app=db", listing.Selector.String())
	assert.Equal(t, &kube.ClaimSet{Replicas: 1, Templates: []string{"data"}, Labels: labels.Set{"app": "db"}}, listing.Set)
	assert.Equal(t, sets.New(kube.Tracking{Release: "1"}), release.Tracking)
	assert.Equal(t, sets.New(kube.Ref{Kind: kube.CRD, Name: "a.b"}), release.CRDFolder)
}

func TestARoleTellsWhatTheReleaseMayWrite(t *testing.T) {
	release, err := gather(t, helm.Release{Manifest: `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: app}
rules:
- {resources: [leases], resourceNames: [lock], verbs: [get, update]}
- {resources: [secrets], verbs: [create]}
- {resources: [secrets], resourceNames: [password], verbs: [get]}
- {resources: [configmaps], resourceNames: [only-read], verbs: [get]}`})
	require.NoError(t, err)
	assert.Equal(t, sets.New(inApps(scratchKinds["leases"], "lock"), inApps(kube.Secret, "password")), release.Written)
}

func TestABrokenManifestIsNotQuoted(t *testing.T) {
	_, err := gather(t, helm.Release{Manifest: "kind: Secret\ndata: {password: *hunter2}"})
	require.ErrorIs(t, err, errNotYAML)
	assert.NotContains(t, err.Error(), "hunter2")
}
