package postrender_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/postrender"
)

func patches(t *testing.T, r postrender.Renderer, controller postrender.Controller, manifests string) string {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, r.Patches(&out, strings.NewReader(manifests), controller))
	return out.String()
}

// kustomizationFor reads the patches as the controller does, refusing any field that it does not have.
func kustomizationFor(t *testing.T, controller postrender.Controller, text string) types.Kustomization {
	t.Helper()
	var k types.Kustomization
	if controller == postrender.Fleet {
		require.NoError(t, yaml.UnmarshalStrict([]byte(text), &k))
		require.Empty(t, k.Resources)
		return k
	}
	var spec struct {
		PostRenderers []struct {
			Kustomize struct {
				Patches []struct {
					Patch  string          `json:"patch"`
					Target *types.Selector `json:"target"`
				} `json:"patches"`
			} `json:"kustomize"`
		} `json:"postRenderers"`
	}
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &spec))
	require.Len(t, spec.PostRenderers, 1)
	for _, p := range spec.PostRenderers[0].Kustomize.Patches {
		k.Patches = append(k.Patches, types.Patch{Patch: p.Patch, Target: p.Target})
	}
	return k
}

func kustomize(t *testing.T, k types.Kustomization, manifests string) ([]object, error) {
	t.Helper()
	k.Resources = []string{"manifests.yaml"}
	text, err := yaml.Marshal(k)
	require.NoError(t, err)
	files := filesys.MakeFsInMemory()
	require.NoError(t, files.WriteFile("kustomization.yaml", text))
	require.NoError(t, files.WriteFile("manifests.yaml", []byte(manifests)))
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, ".")
	if err != nil {
		return nil, err
	}
	out, err := built.AsYaml()
	require.NoError(t, err)
	return parse(t, string(out)), nil
}

// requirePatchesEqualRendering sends both sides through kustomize, which unwraps lists and drops empty annotations.
func requirePatchesEqualRendering(t *testing.T, r postrender.Renderer, manifests string) {
	t.Helper()
	want, err := kustomize(t, types.Kustomization{}, render(t, r, manifests))
	require.NoError(t, err)
	for _, controller := range []postrender.Controller{postrender.Fleet, postrender.Flux} {
		got, err := kustomize(t, kustomizationFor(t, controller, patches(t, r, controller, manifests)), manifests)
		require.NoError(t, err)
		require.Equal(t, want, got, controller)
	}
}

// renderChart includes the hooks, as helm template does.
func renderChart(t *testing.T, dir string) string {
	t.Helper()
	chart, err := loader.Load(dir)
	require.NoError(t, err)
	values, err := chartutil.ToRenderValues(chart, nil, chartutil.ReleaseOptions{Name: "shop", Namespace: "demo", Revision: 1, IsInstall: true}, nil)
	require.NoError(t, err)
	files, err := engine.Render(chart, values)
	require.NoError(t, err)
	var stream strings.Builder
	for name, text := range files {
		if filepath.Ext(name) != ".txt" {
			stream.WriteString("---\n" + text + "\n")
		}
	}
	return stream.String()
}

func TestPatchesEqualPostRenderingOnEveryTestChart(t *testing.T) {
	charts, err := filepath.Glob("../charts-testdata/*/Chart.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, charts)
	for _, chart := range charts {
		dir := filepath.Dir(chart)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			manifests := renderChart(t, dir)
			for _, r := range []postrender.Renderer{
				{JobTTLScope: postrender.TransientJobs},
				{JobTTLScope: postrender.AllJobs, ReleaseName: "123", ReleaseNamespace: "demo"},
				{JobTTLScope: postrender.AllJobs, JobTTL: postrender.Off(), SkipPodLabels: true},
			} {
				requirePatchesEqualRendering(t, r, manifests)
			}
		})
	}
}

func TestAPatchReachesNoNamesake(t *testing.T) {
	manifests, err := os.ReadFile("testdata/namesakes.yaml")
	require.NoError(t, err)
	requirePatchesEqualRendering(t, postrender.Renderer{JobTTLScope: postrender.AllJobs, ReleaseNamespace: "demo"}, string(manifests))
}

func TestPatchesFitTheChartInAnotherNamespace(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: default}\n"
	k := kustomizationFor(t, postrender.Fleet, patches(t, shop, postrender.Fleet, pod))

	got, err := kustomize(t, k, strings.Replace(pod, "default", "demo", 1))

	require.NoError(t, err)
	assert.Equal(t, object{"helm-tidy/release": "shop"}, at(got[0], "metadata.labels"))
}

func TestAStalePatchNeitherFailsNorWipesAnything(t *testing.T) {
	bare := "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a, annotations: {helm.sh/hook: test}}\nspec: {template: {spec: {}}}\n"
	labelled := strings.NewReplacer("name: a,", "name: a, labels: {app: a},", "template: {", "template: {metadata: {labels: {app: a}}, ").Replace(bare)
	for madeFor, appliedTo := range map[string]string{bare: labelled, labelled: bare} {
		want, err := kustomize(t, types.Kustomization{}, render(t, shop, appliedTo))
		require.NoError(t, err)
		got, err := kustomize(t, kustomizationFor(t, postrender.Flux, patches(t, shop, postrender.Flux, madeFor)), appliedTo)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestPatchesLeaveRepeatedListEntriesAlone(t *testing.T) {
	requirePatchesEqualRendering(t, shop, `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    spec:
      containers:
        - name: main
          env: [{name: A, value: "1"}, {name: B, value: $(A)}, {name: A, value: "2"}]
          ports: [{name: http, containerPort: 80}, {name: metrics, containerPort: 80}]
`)
}

func TestPatchesGiveNoTTLToAPlainJobByDefault(t *testing.T) {
	assert.NotContains(t, patches(t, shop, postrender.Flux, job("")), "ttlSecondsAfterFinished")
	assert.Contains(t, patches(t, shop, postrender.Flux, job("helm.sh/hook: test")), "ttlSecondsAfterFinished")
}

func TestFluxIsToldWhatAHooksTwinNeeds(t *testing.T) {
	assert.Contains(t, patches(t, shop, postrender.Flux, job("")+"\n---\n"+job("helm.sh/hook: test")), "postRenderStrategy")
	assert.NotContains(t, patches(t, shop, postrender.Flux, job("")), "postRenderStrategy")
}

func TestPatchesRefuse(t *testing.T) {
	for name, tc := range map[string]struct {
		controller postrender.Controller
		in, want   string
	}{
		"an unknown controller":  {"argo", job(""), "give fleet or flux"},
		"a hook's twin":          {postrender.Fleet, job("") + "\n---\n" + job("helm.sh/hook: test"), "twice"},
		"empty input":            {postrender.Fleet, "", "no objects"},
		"an object with no name": {postrender.Flux, "apiVersion: v1\nkind: Pod\nmetadata: {generateName: a-}\n", "has no name"},
	} {
		t.Run(name, func(t *testing.T) {
			var out bytes.Buffer
			assert.ErrorContains(t, shop.Patches(&out, strings.NewReader(tc.in), tc.controller), tc.want)
			assert.Empty(t, out.String())
		})
	}
}
