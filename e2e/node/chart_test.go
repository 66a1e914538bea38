//go:build node

package node

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

const (
	never = "0 0 30 2 *"
	// withHook is a release that needs no pod, and of which plain Helm leaves the hook.
	withHook = `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}-hook", annotations: {helm.sh/hook: pre-install}}}`
)

// installChart installs deploy/sweeper, with its default image, in a namespace that enforces the restricted standard.
func installChart(t *testing.T, s *scene.Scene, values string) {
	t.Helper()
	s.Patch("Namespace/"+s.Namespace, "{metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}")
	s.Until("the standard to be enforced", func() bool {
		lax := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "lax"}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "app"}}}}
		_, err := s.Cluster.Client.CoreV1().Pods(s.Namespace).Create(t.Context(), lax, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err != nil && strings.Contains(err.Error(), "violates PodSecurity")
	})
	s.InstallAs("tidy", s.Checkout.Path("deploy", "sweeper"), "--set", values)
}

// runNow does what `kubectl create job --from` does, and returns the log of the Job, which must succeed.
func runNow(t *testing.T, s *scene.Scene, cronJob string) string {
	t.Helper()
	batch := s.Cluster.Client.BatchV1()
	from, err := batch.CronJobs(s.Namespace).Get(t.Context(), cronJob, metav1.GetOptions{})
	require.NoError(t, err)
	_, err = batch.Jobs(s.Namespace).Create(t.Context(),
		&batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "now"}, Spec: from.Spec.JobTemplate.Spec}, metav1.CreateOptions{})
	require.NoError(t, err)
	return awaitSuccess(t, s, "now")
}

func TestTheWatcherFinishesAnUninstallFromItsImageAndIsNotInGroupZero(t *testing.T) {
	// Alone, because a watcher of the whole cluster would finish the other tests' releases.
	s := scene.New(t, scene.RealNode, scene.Alone)
	const watcher = "app.kubernetes.io/component=watcher"
	installChart(t, s, "scope=cluster,schedule=,watcher.enabled=true,watcher.grace=1s")
	defer func() { s.Tidy("uninstall", "tidy").Exits(0) }()
	awaitLog(t, s, watcher, `"msg":"Watching"`)

	app := s.Neighbour()
	app.Install(app.NewChart(withHook + "\n" + job("migrate", "helm.sh/hook: pre-install", running("true"))))
	s.Until("the watcher to store an inventory", func() bool {
		stored, err := s.Cluster.Client.CoreV1().ConfigMaps(s.Namespace).List(t.Context(),
			metav1.ListOptions{LabelSelector: "helm-tidy/inventory=" + app.Namespace})
		require.NoError(t, err)
		return len(stored.Items) > 0
	})
	app.Helm("uninstall", scene.Release).Exits(0)
	awaitLog(t, s, watcher, `"clean":true`)
	app.HoldsOnly()

	// The image has no shell, so its process is looked at from another pod.
	app.Create(job("inspect", "", "hostPID: true, "+running("grep -E '^(Uid|Gid|Groups):' /proc/$(pidof helm-tidy)/status")))
	assert.Regexp(t, `^Uid:(\t65532){4}\nGid:(\t65532){4}\nGroups:\s*(65532\s*)?$`, awaitSuccess(t, app, "inspect"))

	s.Until("the watcher to pass its readiness probe", func() bool {
		pod, _ := awaitLog(t, s, watcher, "")
		require.Zero(t, pod.Status.ContainerStatuses[0].RestartCount)
		return pod.Status.ContainerStatuses[0].Ready
	})
}

func TestTheSweeperRemovesASucceededJobFromItsImage(t *testing.T) {
	s := scene.New(t, scene.RealNode)
	s.By("kubectl-create").Create(job("done", "", running("true")) + job("failed", "", running("false")))
	awaitSuccess(t, s, "done")
	awaitLog(t, s, "job-name=failed", "")
	pod := s.Settle(2).Refs("Pod/done-")[0]
	installChart(t, s, "schedule="+never+",minAge=0s,jobs.enabled=true")

	assert.Contains(t, runNow(t, s, "tidy"), "Job/done")
	s.Gone("Job/done", pod)
	s.Intact("Job/failed")
}

func TestTheExpiryUninstallsAnExpiredReleaseFromItsImage(t *testing.T) {
	s := scene.New(t, scene.RealNode, scene.NewestHelm3)
	chart := s.NewChart(withHook)
	s.InstallAs("stale", chart, "--labels=helm-tidy/release-ttl=1s")
	s.InstallAs("fresh", chart, "--labels=helm-tidy/release-ttl=1d")
	installChart(t, s, "schedule=,expiry.enabled=true,expiry.clusterRole=admin,expiry.schedule="+never)

	assert.Contains(t, runNow(t, s, "tidy-expiry"), `"stale"`)
	s.Gone("ConfigMap/stale", "ConfigMap/stale-hook", "Secret/sh.helm.release.v1.stale.v1")
	s.Intact("ConfigMap/fresh", "ConfigMap/fresh-hook", "CronJob/tidy-expiry")
}
