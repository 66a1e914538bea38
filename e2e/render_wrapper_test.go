package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

const selfNamingPod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  annotations:\n    is: {{ .Release.Name }} in {{ .Release.Namespace }}\n"

func TestTheWrapperLabelsWithTheNameThatHelmUses(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		chart := s.NewChart(selfNamingPod)
		for line, want := range map[string]string{
			"template shop CHART": "shop",
			"template CHART":      "release-name",
			"template CHART -g":   "release-name",
			"template --release-name shop --set a=b CHART --wait -v 0":         "shop",
			"-v 0 -nother template --job-ttl 1h --no-hooks shop CHART":         "shop",
			"template --description --job-ttl -a x/v1 -- shop CHART":           "shop",
			"template CHART --name-template {{8|randAlpha|lower}}":             "[a-z]{8}",
			"install --dry-run CHART --generate-name":                          `\d+-\d+`,
			"install --dry-run -gnother CHART":                                 `\d+-\d+`,
			"upgrade --dry-run -i --history-max 3 --force shop -n other CHART": "shop",
			"upgrade --dry-run --install --timeout=1m shop CHART --debug":      "shop",
		} {
			words := strings.Fields(line)
			words[slices.Index(words, "CHART")] = chart
			out := s.Tidy(words...).Exits(0).Stdout
			is := regexp.MustCompile(`is: (` + want + `) in (\S+)`).FindStringSubmatch(out)
			require.NotNil(t, is, "%s\n%s", line, out)
			assert.Contains(t, out, `helm-tidy/release: "`+is[1]+`"`, line)
			assert.Contains(t, out, `helm-tidy/release-namespace: "`+is[2]+`"`, line)
		}
	})
}

// ownPostRenderer installs a shell script as a post-renderer, and returns the scene and the flag that use it.
func ownPostRenderer(t *testing.T, s *scene.Scene, script string) (*scene.Scene, string) {
	t.Helper()
	plugins := s.Files(map[string]string{
		"own/run": "#!/bin/sh\n" + script + "\n",
		"own/plugin.yaml": "apiVersion: v1\ntype: postrenderer/v1\nname: own\nversion: 1.0.0\nruntime: subprocess\n" +
			"runtimeConfig:\n  platformCommand:\n  - {os: plan9, command: wrong}\n  - command: ${HELM_PLUGIN_DIR}/run\n",
	})
	program := filepath.Join(plugins, "own", "run")
	require.NoError(t, os.Chmod(program, 0o755))
	if s.HelmBinary.Version.IsHelm3() {
		return s, "--post-renderer=" + program
	}
	return s.WithEnv("HELM_PLUGINS=" + s.HelmBinary.PluginsDir() + string(filepath.ListSeparator) + plugins), "--post-renderer=own"
}

func TestTheUsersPostRendererRunsFirstWithItsArguments(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		s, flag := ownPostRenderer(t, s, `cat; printf -- '---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: "%s|%s|%s"\n' "$@"`)

		out := s.Tidy("template", "shop", s.NewChart(selfNamingPod), "--post-renderer-args", "a, $b", flag,
			"--post-renderer-args=", "--post-renderer-args", "--job-ttl").Exits(0).Says("a, $b||--job-ttl").Stdout

		assert.Equal(t, 2, strings.Count(out, `helm-tidy/release: "shop"`), out)
	}, scene.NoCluster)
}

func TestTheWrapperShowsWhyPostRenderingFailed(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		chart := s.NewChart(renderedJob("seed", ""))
		for script, want := range map[string]string{"echo out of ink >&2; exit 3": "out of ink", "true": "printed nothing"} {
			s, flag := ownPostRenderer(t, s, script)
			s.Tidy("template", chart, flag).Exits(1).Says(want).Omits("kind: Job")
		}
		s.Tidy("template", s.NewChart(renderedJob("seed", "helm-tidy/ttl: soon"))).Exits(1).Says("helm-tidy/ttl: the value is not a TTL", "sample/templates/objects.yaml")
		s.Tidy("template", chart, "--post-renderer=absent").Exits(1).Says("--post-renderer absent")
		s.Tidy("template", chart, "--job-ttl=soon").Exits(1).Says("--job-ttl", "not a TTL")
		s.Tidy("install", chart).Exits(1).Says("must either provide a name")
	}, scene.NoCluster)
}

func TestNamingTidyAsThePostRendererDoesNotRunItTwice(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		s.Tidy(append([]string{"template", "shop", s.NewChart(renderedJob("seed", "")), "--job-ttl-scope=all"}, s.PostRenderer("--job-ttl=off")...)...).
			Exits(0).Says(`helm-tidy/release: "shop"`).Omits("ttlSecondsAfterFinished")
	}, scene.NoCluster)
}

func TestTheWrapperNeedsNoInstalledPluginAndLeavesNoFiles(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		temp := t.TempDir()
		s.WithEnv("TMPDIR="+temp).WithStdin("web: {replicas: 7}").Run(s.Binary(), "template", "store", s.Chart("shop"), "-f", "-", "-n", "demo").
			Exits(0).Says(`"helm-tidy/release-namespace": "demo"`, "replicas: 7")
		left, err := os.ReadDir(temp)
		require.NoError(t, err)
		assert.Empty(t, left)
	}, scene.NoCluster, scene.NoPlugin)
}

func TestASignalToTheWrapperLetsHelmMarkTheReleaseFailed(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		chart := s.NewChart(strings.Replace(renderedJob("endless", "helm.sh/hook: post-install"), "image: app", "image: hang", 1))
		pidFile := filepath.Join(t.TempDir(), "pid")
		install := s.Start("sh", "-c", `echo $$ > "$0"; exec "$@"`, pidFile, s.Binary(), "install", "shop", chart)
		s.Until("the hook", func() bool { return s.Find("Job/endless") != nil })

		s.Run("sh", "-c", `kill -TERM "$(cat "$0")"`, pidFile).Exits(0) // to the wrapper alone, not its group

		install.Wait().Exits(1).Says("cancelled")
		s.Helm("status", "shop").Exits(0).Says("STATUS: failed")
	})
}

func TestTheWrapperCompletesAsHelmDoes(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		s.Install(s.NewChart(barePod))
		s.Helm("__complete", "tidy", "upgrade", "--job-ttl", "1h", "--pod-labels", "sh").Exits(0).Says("shop\tsample-1.0.0")
		s.Helm("__complete", "tidy", "upgrade", "--").Exits(0).Says("--reuse-values", "--job-ttl-scope")
	})
}

func TestUpgradeSaysWhenTheLabelsWillRollThePods(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		const warning = "will roll the pods"
		upgrade := func(flags ...string) scene.Result {
			return s.Tidy(append([]string{"upgrade", "--install", "shop", s.Chart("shop")}, flags...)...).Exits(0)
		}
		upgrade("--dry-run").Omits(warning)
		s.Install("shop", "--wait")
		before := s.Settle(3)

		upgrade("--dry-run").Says(warning, "Deployment/shop-web", "StatefulSet/shop-db", "--pod-labels=false")
		upgrade("--pod-labels=false").Omits(warning)
		s.Unchanged(before)

		upgrade().Says(warning)
		assert.Equal(t, "shop", liveLabels(s, "Deployment/shop-web", labelsInPods)["release"])
		upgrade().Omits(warning)

		s.Helm("uninstall", "shop", "--keep-history", "--wait").Exits(0)
		upgrade("--pod-labels=false", "--dry-run").Omits(warning)
	})
}
