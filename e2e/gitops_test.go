package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

func TestTheFleetAndFluxExamplesHoldWhatPatchesPrints(t *testing.T) {
	s := scene.New(t, scene.NoCluster)
	piped := s.WithStdin(s.Helm("template", "shop", s.Chart("shop")).Exits(0).Stdout)
	patches := func(tool string) string {
		return piped.Tidy("patches", "--for", tool, "--release-name", "shop").Exits(0).Stdout
	}

	assert.YAMLEq(t, patches("fleet"), deployFile(t, s, "fleet/shop/kustomization.yaml"))

	example := deployFile(t, s, "flux/helmrelease.yaml")
	withoutPatches, _, _ := strings.Cut(example, "  postRenderers:")
	file := filepath.Join(s.Files(map[string]string{"release.yaml": withoutPatches}), "release.yaml")
	for range 2 {
		piped.Tidy("patches", "--for=flux", "--release-name=shop", "--update", file).Exits(0)
		updated, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Equal(t, example, string(updated))
	}
}

func TestTheArgoCDPluginLabelsWorkloadsAndGivesOnlyHooksATTL(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		type step struct{ Command, Args []string }
		var plugin struct{ Spec struct{ Init, Generate step } }
		require.NoError(t, yaml.Unmarshal([]byte(deployFile(t, s, "argocd/plugin.yaml")), &plugin))
		s = withPrograms(s, s.Binary()).WithEnv("ARGOCD_APP_NAME=team_shop", "ARGOCD_APP_NAMESPACE=demo", "KUBE_VERSION=1.34.3", "KUBE_API_VERSIONS=v1,apps/v1")
		run := func(s *scene.Scene, chart string, step step) scene.Result {
			return s.Run("sh", append(append([]string{"-c", `cd "$0" && exec "$@"`, chart}, step.Command...), step.Args...)...)
		}
		chart := s.NewChart(jobWith("plain", `{{ .Values.image | default "app" }}`, "") + jobWith("hook", "app", "annotations: {helm.sh/hook: post-install}"))
		values := filepath.Join(s.Files(map[string]string{"prod.yaml": "image: chosen"}), "prod.yaml")

		run(s, chart, plugin.Spec.Init).Exits(0)
		manifests := run(s, chart, plugin.Spec.Generate).Exits(0).Stdout

		plain, hook, found := strings.Cut(manifests, "name: hook")
		require.True(t, found, manifests)
		assert.Regexp(t, `helm-tidy/release"?: "shop"`, plain)
		assert.NotContains(t, plain, "ttlSecondsAfterFinished")
		assert.Contains(t, hook, "ttlSecondsAfterFinished")
		run(s.WithEnv("ARGOCD_ENV_VALUES="+values), chart, plugin.Spec.Generate).Exits(0).Says("image: chosen")
		run(s, s.NewChart(`{{ fail "broken" }}`), plugin.Spec.Generate).Exits(1)

		locked := chartWithLockedDependency(t, s)
		run(s, locked, plugin.Spec.Init).Exits(0)
		run(s, locked, plugin.Spec.Generate).Exits(0).Says("name: of-the-dependency")
	}, scene.NoCluster)
}

// chartWithLockedDependency is as a Git repository holds it: Chart.lock names an HTTP repository, and charts/ is absent.
func chartWithLockedDependency(t *testing.T, s *scene.Scene) string {
	t.Helper()
	repository := t.TempDir()
	s.Helm("package", s.NewChart(configMapWith("of-the-dependency", "")), "--destination", repository).Exits(0)
	s.Helm("repo", "index", repository).Exits(0)
	server := httptest.NewServer(http.FileServer(http.Dir(repository)))
	t.Cleanup(server.Close)
	chart := s.Files(map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: sample, version: 1.0.0, repository: '" + server.URL + "'}]}",
	})
	s.WithEnv("HELM_REPOSITORY_CACHE="+t.TempDir()).Helm("dependency", "update", chart).Exits(0)
	require.NoError(t, os.RemoveAll(filepath.Join(chart, "charts")))
	return chart
}

func TestHelmfilePostRendersAndSweepsAfterItsUninstall(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		config, err := clientcmd.LoadFromFile(s.Kubeconfig(s.Account))
		require.NoError(t, err)
		helmfile := func(context, verb string) scene.Result {
			example := strings.NewReplacer("namespace: demo", "namespace: "+s.Namespace, "my-cluster", context).Replace(deployFile(t, s, "helmfile/helmfile.yaml"))
			dir := s.Files(map[string]string{"helmfile.yaml": example})
			require.NoError(t, os.CopyFS(filepath.Join(dir, "chart"), os.DirFS(s.Chart("shop"))))
			return withPrograms(s, s.Binary()).WithEnv("HELM_NAMESPACE=", "HELMFILE_CACHE_HOME="+t.TempDir(), "HELMFILE_UPGRADE_NOTICE_DISABLED=true").
				Run(s.Tool(lab.Helmfile), "--file", filepath.Join(dir, "helmfile.yaml"), verb)
		}

		s.Install(s.NewChart(configMapWith("settings", "")))
		helmfile("", "destroy").Exits(1).Says("set kubeContext on the release")

		helmfile(config.CurrentContext, "sync").Exits(0)
		s.Settle(3)
		assert.Equal(t, "shop", s.Get("Pod/shop-db-0").GetLabels()["helm-tidy/release"])

		helmfile(config.CurrentContext, "destroy").Exits(0)
		s.AwaitGone("Endpoints/shop-web", "Endpoints/shop-db")
		s.HoldsOnly(shopClaim)
	}, scene.CollectorOff)
}
