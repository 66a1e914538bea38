package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

const (
	labelsInPods = "spec/template/metadata/labels"
	barePod      = "apiVersion: v1\nkind: Pod\nmetadata: {name: bare}\nspec: {containers: [{name: main, image: app}]}\n"
)

func renderedJob(name, annotations string) string {
	return fmt.Sprintf("---\napiVersion: batch/v1\nkind: Job\nmetadata:\n  name: %s\n  annotations: {%s}\n"+
		"spec:\n  template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}\n", name, annotations)
}

// liveLabels are the tracking labels at a path of the live object, by the rest of their names.
func liveLabels(s *scene.Scene, ref, path string) map[string]string {
	all, _, _ := unstructured.NestedStringMap(s.Get(ref).Object, strings.Split(path, "/")...)
	tracking := map[string]string{}
	for key, value := range all {
		if short, ok := strings.CutPrefix(key, "helm-tidy/"); ok {
			tracking[short] = value
		}
	}
	return tracking
}

func liveTTL(s *scene.Scene, ref, spec string) int64 {
	seconds, _, _ := unstructured.NestedInt64(s.Get(ref).Object, strings.Split(spec+"/ttlSecondsAfterFinished", "/")...)
	return seconds
}

func TestAnExistingReleaseTakesThePostRendererAndGivesItUp(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		upgrade := []string{"upgrade", "shop", s.Chart("immutable-fields")}
		named := map[string]string{"release": "shop"}
		s.Install("immutable-fields")

		s.Helm(append(upgrade, s.PostRenderer("--release-name=shop")...)...).Exits(0)

		for _, ref := range []string{"Deployment/anchored", "StatefulSet/db", "ReplicationController/legacy", "Pod/bare", "Job/migrate", "CronJob/nightly"} {
			assert.Equal(t, named, liveLabels(s, ref, "metadata/labels"), ref)
		}
		assert.Equal(t, named, liveLabels(s, "Deployment/anchored", labelsInPods))
		assert.Equal(t, named, liveLabels(s, "StatefulSet/db", labelsInPods))
		assert.Equal(t, named, liveLabels(s, "CronJob/nightly", "spec/jobTemplate/"+labelsInPods))
		assert.Empty(t, liveLabels(s, "ReplicationController/legacy", "spec/selector"))
		assert.Zero(t, liveTTL(s, "Job/migrate", "spec"), "it would run again")
		assert.EqualValues(t, 86400, liveTTL(s, "CronJob/nightly", "spec/jobTemplate/spec"))
		if s.HelmBinary.Version.IsHelm3() {
			assert.Empty(t, liveLabels(s, "Job/notify", labelsInPods), "Helm 3 does not post-render hooks")
		} else {
			assert.Equal(t, named, liveLabels(s, "Job/notify", labelsInPods))
		}

		s.Helm(upgrade...).Exits(0)
		assert.Empty(t, liveLabels(s, "Deployment/anchored", labelsInPods))
	})
}

func TestAHookJobThatHelm4AppliesOverItsLastRunStillUpgrades(t *testing.T) {
	s := scene.New(t, scene.Helm4)
	chart := s.NewChart(renderedJob("once", `helm.sh/hook: "post-install,post-upgrade", helm.sh/hook-delete-policy: hook-failed`))
	s.Install(chart)

	s.Tidy("upgrade", "shop", chart).Exits(0)

	assert.Equal(t, "shop", liveLabels(s, "Job/once", "metadata/labels")["release"])
}

func TestAdoptingWithoutPodLabelsRollsNothing(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		s.Install("shop")
		before := s.Settle(3)

		s.Tidy("upgrade", "shop", s.Chart("shop"), "--pod-labels=false").Exits(0)

		s.Settle(3)
		s.Unchanged(before)
		assert.Empty(t, liveLabels(s, "Deployment/shop-web", labelsInPods))
		assert.Equal(t, map[string]string{"release": "shop", "release-namespace": s.Namespace}, liveLabels(s, "Deployment/shop-web", "metadata/labels"))
	})
}

func TestAReleaseNamedLikeANumberInstalls(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		s.Tidy("install", "1e3", s.NewChart(barePod)).Exits(0)
		assert.Equal(t, "1e3", liveLabels(s, "Pod/bare", "metadata/labels")["release"])
	})
}

func TestUpgradeWarnsOfAJobThatItsTTLRemoved(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		chart := s.NewChart(renderedJob("migrate", "") + renderedJob("audit", `helm-tidy/ttl: "off"`) + renderedJob("revision-{{ .Release.Revision }}", ""))
		s.Install(chart, s.PostRenderer("--job-ttl=1s", "--job-ttl-scope=all")...)
		s.AwaitGone("Job/migrate", "Job/revision-1")
		s.Intact("Job/audit")

		// Helm forwards -nNAME to the plugin as it is.
		s.In("default").Tidy("-n"+s.Namespace, "upgrade", "shop", chart).Exits(0).Says("Warning: Job/migrate", "runs it again").Omits("Job/audit", "Job/revision")

		s.Intact("Job/migrate")
		s.Tidy("upgrade", "shop", chart).Exits(0).Omits("Warning: Job")
	})
}

func TestAChartThatRendersNothingInstalls(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		s.Install(s.NewChart("{{/* nothing */}}"), s.PostRenderer()...)
		s.Helm("status", "shop").Exits(0).Says("deployed")
	})
}

func TestTheBareCommandRendersPipedInputAndElseShowsHelp(t *testing.T) {
	s := scene.New(t, scene.NoCluster)
	piped := s.WithStdin(barePod).WithEnv("HELM_TIDY_RELEASE=from-env")

	piped.Run(s.Binary()).Exits(0).Says(`"helm-tidy/release": "from-env"`)
	piped.Tidy("--qps", "5", "--release-name", "shop").Exits(0).Says(`"helm-tidy/release": "shop"`)
	s.TidyOnTerminal().Exits(0).Says("Usage:", "post-render")
	piped.Tidy("post-rnder").Exits(1).Says("unknown command")
}

func TestHelm3TakesThePluginAsItsPostRenderer(t *testing.T) {
	s := scene.New(t, scene.NoCluster, scene.Helm3)
	s.Helm("template", "shop", s.Chart("shop"), "--post-renderer", "helm", "--post-renderer-args", "tidy").Exits(0).Says(`"helm-tidy/release": "shop"`)
}

func TestBadYAMLGivesNoOutput(t *testing.T) {
	s := scene.New(t, scene.NoCluster)
	result := s.WithStdin(barePod + "---\n# Source: a/templates/b.yaml\nspec: [\n").Tidy("post-render")
	assert.Empty(t, result.Exits(1).Says("a/templates/b.yaml", "line 7").Stdout)
}

func TestAJobThatPodsWaitForOutlivesTheDefaultTTL(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		waiter := "---\napiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers: [{name: main, image: app}]\n" +
			"  initContainers: [{name: wait, image: kubectl, args: [wait, --for=condition=complete, job/db-migrate]}]\n"
		s.Install(s.NewChart(renderedJob("db-migrate", "")+renderedJob("migrate", "")+waiter), s.PostRenderer("--job-ttl=1s", "--job-ttl-scope=all")...)

		s.AwaitGone("Job/migrate")
		assert.Zero(t, liveTTL(s, "Job/db-migrate", "spec"))
	})
}

func TestTheItemsOfAListShareAnchors(t *testing.T) {
	const list = `apiVersion: v1
kind: List
items:
  - apiVersion: batch/v1
    kind: Job
    metadata:
      name: one
      labels: &labels {team: shop}
      annotations: {helm-tidy/ttl: 1h}
    spec: &task
      template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: two, labels: *labels}
    spec: *task
  - &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: first}, data: *labels}
  - <<: *settings
    metadata: {name: second}
`
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		s.Tidy("install", "shop", s.NewChart(list), "--job-ttl-scope=all").Exits(0)

		for ref, ttl := range map[string]int64{"Job/one": 3600, "Job/two": 86400} {
			assert.Equal(t, ttl, liveTTL(s, ref, "spec"), ref)
			assert.Equal(t, "shop", liveLabels(s, ref, "metadata/labels")["release"], ref)
		}
		data, _, _ := unstructured.NestedStringMap(s.Get("ConfigMap/second").Object, "data")
		assert.Equal(t, map[string]string{"team": "shop"}, data)
	})
}
