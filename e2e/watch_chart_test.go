package e2e

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// deployedWatcher is the watcher of the chart in deploy/sweeper, run with the Deployment's arguments and its ServiceAccount's token.
type deployedWatcher struct {
	watcher
	rights          sweeper
	metrics, health string
}

func deployWatcher(t *testing.T, s *scene.Scene, flags ...string) deployedWatcher {
	t.Helper()
	s.Helm(slices.Concat([]string{"upgrade", "--install", "tidy", s.Checkout.Path("deploy", "sweeper")}, flags,
		[]string{"--set=schedule=,watcher.grace=1s"})...).Exits(0)
	deployment, err := s.Cluster.Client.AppsV1().Deployments(s.Namespace).Get(t.Context(), "tidy-watcher", metav1.GetOptions{})
	require.NoError(t, err)
	pod := deployment.Spec.Template.Spec
	d := deployedWatcher{rights: sweeper{t, s, pod, s.As(s.ServiceAccount(pod.ServiceAccountName)).WithEnv("HELM_NAMESPACE=")}}
	mayDelete := !slices.Contains(pod.Containers[0].Args, "--dry-run")
	s.Until("the roles to apply", func() bool {
		return d.rights.may("list", "secrets", s.Namespace) && d.rights.may("delete", "pods", s.Namespace) == mayDelete && d.rights.may("create", "configmaps", s.Namespace) == mayDelete
	})
	// The one change to the arguments: a test may not take the pod's ports, on every interface.
	d.metrics, d.health = freeAddress(t), freeAddress(t)
	onLoopback := strings.NewReplacer("=:8080", "="+d.metrics, "=:8081", "="+d.health)
	args := strings.Fields(onLoopback.Replace(strings.Join(pod.Containers[0].Args, " ")))
	d.watcher = watcher{t: t, scene: s, state: s, Command: d.rights.account.Start(s.Binary(), args...)}
	d.awaitLog(`"msg":"Watching"`)
	return d
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func fetch(t *testing.T, address, path string) string {
	t.Helper()
	response, err := http.Get("http://" + address + path)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

func TestTheChartsWatcherFinishesReleasesInItsNamespace(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Patch("Namespace/"+s.Namespace, "{metadata: {labels: {helm-tidy/delete-data: 'true'}}}")
	w := deployWatcher(t, s, "--set=watcher.enabled=true", beyondAdmin)
	outside := "ClusterRole/" + s.Namespace + "-hook"
	w.install(scene.Release, hooked("shop")+databaseUsing("login")+jobWith("migrate", "app", hookOn("pre-install"))+
		clusterRoleWith(s.Namespace, "")+clusterRoleWith(s.Namespace+"-hook", hookOn("pre-install")))
	s.Settle(3)

	s.Helm("uninstall", scene.Release).Exits(0)
	w.awaitReport(scene.Release)
	awaitEvent(t, s, "TidyIncomplete", "shop") // it may not read the ClusterRoles
	s.Gone("ConfigMap/shop-hook", "Job/migrate", "Pod/db-0", databaseClaim)
	s.Intact(outside)
	assert.Equal(t, "ok", fetch(t, w.health, "/readyz"))
	assert.Contains(t, fetch(t, w.metrics, "/metrics"), `helm_tidy_objects_removed_total{reason="hook"} 2`)
	assert.False(t, w.rights.may("list", "secrets", "default") || w.rights.may("update", "secrets", s.Namespace) || w.rights.may("get", "pods/exec", s.Namespace))
	assert.Nil(t, s.Find("CronJob/tidy"))
}

func TestTheGitOpsExamplesPlanAndThenFinishInEveryNamespace(t *testing.T) {
	s := scene.New(t, scene.CollectorOff, scene.OwnCluster)
	var bundle struct {
		Helm struct{ Values json.RawMessage }
	}
	require.NoError(t, yaml.Unmarshal([]byte(deployFile(t, s, "sweeper/fleet.yaml")), &bundle))
	var release struct {
		Spec struct{ Values json.RawMessage }
	}
	_, example, _ := strings.Cut(deployFile(t, s, "flux/watcher.yaml"), "---\n")
	require.NoError(t, yaml.Unmarshal([]byte(example), &release))
	flux := s.In("flux-system")
	documents := hooked("shop") + clusterRoleWith("of-a-hook", hookOn("pre-install"))

	planner := deployWatcher(t, s.WithStdin(string(bundle.Helm.Values)), "--values=-")
	flux.Install(flux.NewChart(documents), "--create-namespace")
	s.Until("the watcher to follow both releases", func() bool {
		return strings.Contains(fetch(t, planner.metrics, "/metrics"), `helm_tidy_releases{state="installed"} 2`)
	})
	awaitNextSecond() // for the last update of the record
	flux.Helm("uninstall", scene.Release).Exits(0)
	assert.Equal(t, []string{"ConfigMap/shop-hook"}, planner.awaitReport(scene.Release, `"dryRun":true`).Refs("planned"))
	flux.Intact("ConfigMap/shop-hook")
	assert.Empty(t, planner.inventories())
	planner.Kill()

	w := deployWatcher(t, s.WithStdin(string(release.Spec.Values)), "--values=-", "--set=dryRun=false")
	flux.Install(flux.NewChart(documents))
	w.awaitFollowed(flux, scene.Record)
	flux.Helm("uninstall", scene.Release).Exits(0)
	flux.AwaitGone("ConfigMap/shop-hook", "ClusterRole/of-a-hook")
	assert.False(t, w.rights.may("create", "configmaps", flux.Namespace) || w.rights.may("delete", "namespaces", ""))
}

func TestTheWatchersPodMeetsTheRestrictedStandard(t *testing.T) {
	s := scene.New(t)
	s.Patch("Namespace/"+s.Namespace, "{metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}")
	s.Until("the standard to be enforced", func() bool {
		lax := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "lax"}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "app"}}}}
		_, err := s.Cluster.Client.CoreV1().Pods(s.Namespace).Create(t.Context(), lax, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err != nil
	})
	s.InstallAs("tidy", s.Checkout.Path("deploy", "sweeper"), "--set=watcher.enabled=true")
	s.Until("its pod to be admitted", func() bool { return len(s.List("Pod")) == 1 })
}

func TestTheChartHasNoWatcherUnlessAsked(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		template := func(values string) scene.Result {
			return s.Helm("template", s.Checkout.Path("deploy", "sweeper"), "--kube-version="+string(lab.Kubernetes134), "--set", values)
		}
		template("dryRun=false").Exits(0).Omits("watcher")
		template("watcher=null").Exits(0).Omits("watcher") // as after an upgrade with --reuse-values
		template("watcher.enabled=true").Exits(0).Says("kind: Deployment").Omits("ServiceMonitor")
		template("watcher.enabled=true,watcher.serviceMonitor.enabled=true,watcher.serviceMonitor.labels.release=kps").Exits(0).Says("kind: ServiceMonitor", "release: kps")
		template("watcher.enabled=true,watcher.trustedNamespaces={a}").Exits(1).Says("scope=cluster")
		template("watcher.grace=soon").Exits(1).Says("grace")
	}, scene.NoCluster)
}

func TestNoContainerOfTheChartIsInGroupZero(t *testing.T) {
	s := scene.New(t, scene.NoCluster)
	rendered := s.Helm("template", s.Checkout.Path("deploy", "sweeper"), "--kube-version="+string(lab.Kubernetes134),
		"--set=watcher.enabled=true,expiry.enabled=true,expiry.clusterRole=admin").Exits(0).Stdout
	assert.Equal(t, 3, strings.Count(rendered, " image: "))
	assert.Equal(t, 3, strings.Count(rendered, " runAsGroup: 65532\n"))
}
