package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// sweeper is the chart in deploy/sweeper, installed.
type sweeper struct {
	t       *testing.T
	scene   *scene.Scene
	pod     corev1.PodSpec
	account *scene.Scene
}

const (
	sweepJobs   = "--set=jobs.enabled=true"
	beyondAdmin = "--set=rbac.beyondAdmin=true"
)

func installSweeper(t *testing.T, s *scene.Scene, flags ...string) sweeper {
	t.Helper()
	// A schedule that never comes, and so adds no Job while the test looks.
	s.Helm(append([]string{"upgrade", "--install", "sweeper", s.Checkout.Path("deploy", "sweeper"),
		"--set=minAge=0s", "--set=schedule=0 0 30 2 *"}, flags...)...).Exits(0)
	cronJob, err := s.Cluster.Client.BatchV1().CronJobs(s.Namespace).Get(t.Context(), "sweeper", metav1.GetOptions{})
	require.NoError(t, err)
	pod := cronJob.Spec.JobTemplate.Spec.Template.Spec
	installed := sweeper{t, s, pod, s.As(s.ServiceAccount(pod.ServiceAccountName)).WithEnv("HELM_NAMESPACE=")}
	s.Until("the role to apply", func() bool { return installed.may("list", "pods", s.Namespace) })
	return installed
}

// run runs the CronJob's own arguments with its ServiceAccount's token.
func (w sweeper) run() scene.Result {
	return w.account.Run(w.scene.Binary(), w.pod.Containers[0].Args...)
}

func (w sweeper) may(verb, resource, namespace string) bool {
	review, err := w.scene.Cluster.Client.AuthorizationV1().SubjectAccessReviews().Create(w.t.Context(), &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               w.account.Account.User,
			ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Resource: resource, Namespace: namespace},
		},
	}, metav1.CreateOptions{})
	require.NoError(w.t, err)
	return review.Status.Allowed
}

func sweptEvents(t *testing.T, s *scene.Scene) []corev1.Event {
	t.Helper()
	events, err := s.Cluster.Client.CoreV1().Events(s.Namespace).List(t.Context(), metav1.ListOptions{FieldSelector: "reason=Swept"})
	require.NoError(t, err)
	return events.Items
}

func TestTheSweeperCleansItsNamespaceWithoutReadingSecrets(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	litterWithShop(s)
	s.InstallAs("app", s.NewChart(jobWith("migrate", "app", "")))
	s.By(byHand).Create(jobWith("done", "app", "") + jobWith("failed", "fail", ""))
	s.Create("{apiVersion: v1, kind: Service, metadata: {name: stuck}, spec: {selector: {app: none}, ports: [{port: 80}]}}")
	awaitSucceededJobs(t, s, 2)
	s.Settle(6)
	s.Delete("Service/stuck", metav1.DeletePropagationForeground)

	installSweeper(t, s, beyondAdmin).run().Exits(0)
	s.Gone("Pod/shop-db-0", "Service/stuck")
	s.Intact("Job/done")

	sweeper := installSweeper(t, s, sweepJobs, beyondAdmin)
	sweeper.run().Exits(0)
	s.Gone("Job/done")
	s.Intact("Job/failed", "Job/migrate", shopClaim)
	assert.Len(t, s.List("Pod"), 2)
	assert.Empty(t, s.Contents().Refs("ReplicaSet/", "ControllerRevision/", "EndpointSlice/"))
	events := sweptEvents(t, s)
	require.Len(t, events, 2)
	assert.Contains(t, events[0].Message, "Removed")
	assert.False(t, sweeper.may("list", "secrets", s.Namespace) || sweeper.may("get", "secrets", s.Namespace))
	assert.False(t, sweeper.may("list", "pods", "default"))
}

func TestTheSweeperTakesHelmsJobsOnlyIfItMayReadRecords(t *testing.T) {
	s := scene.New(t)
	s.InstallAs("app", s.NewChart(jobWith("migrate", "app", "")))
	s.By(byHand).Create(jobWith("left", "app", "annotations: {meta.helm.sh/release-name: gone, meta.helm.sh/release-namespace: $NAMESPACE}"))
	awaitSucceededJobs(t, s, 2)

	installSweeper(t, s, sweepJobs).run().Exits(0)
	s.Intact("Job/left", "Job/migrate")

	sweeper := installSweeper(t, s, sweepJobs, "--set=rbac.readReleaseRecords=true")
	s.Until("the wider role to apply", func() bool { return sweeper.may("list", "secrets", s.Namespace) })
	sweeper.run().Exits(0)
	s.Gone("Job/left")
	s.Intact("Job/migrate")
}

func TestTheFleetBundlePlansAndThenSweepsEveryNamespace(t *testing.T) {
	s := scene.New(t, scene.CollectorOff, scene.OwnCluster)
	elsewhere := s.Neighbour()
	before := litterWithShop(elsewhere)
	var bundle struct {
		Helm struct {
			Values json.RawMessage `json:"values"`
		} `json:"helm"`
	}
	require.NoError(t, yaml.Unmarshal([]byte(deployFile(t, s, "sweeper/fleet.yaml")), &bundle))
	s = s.WithStdin(string(bundle.Helm.Values))
	fromFleet := []string{"--values=-", "--set=global.fleet.clusterLabels.env=test"}

	planner := installSweeper(t, s, fromFleet...)
	planner.run().Exits(0).Says("dry run")
	elsewhere.Unchanged(before)
	assert.False(t, planner.may("delete", "pods", elsewhere.Namespace))

	sweeper := installSweeper(t, s, append(fromFleet, "--set=dryRun=false")...)
	s.Until("the wider role to apply", func() bool { return sweeper.may("delete", "pods", elsewhere.Namespace) })
	sweeper.run().Exits(0)
	elsewhere.HoldsOnly(shopClaim)
	assert.Len(t, sweptEvents(t, elsewhere), 1)
	assert.False(t, sweeper.may("list", "secrets", elsewhere.Namespace))
}

func TestTheSweeperWorksAPileDownAndSaysWhenItRefuses(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.By(byHand).Create(jobWith("z-oldest", "app", ""))
	awaitSucceededJobs(t, s, 1)
	awaitNextSecond()
	s.By(byHand).Create(jobWith("a-newer", "app", "") + jobWith("b-newer", "app", ""))
	awaitSucceededJobs(t, s, 3)
	s.Settle(3)

	sweepNow(s, "--jobs", "--max-deletes=3").Exits(1).Says("more than --max-deletes")
	sweeper := installSweeper(t, s, sweepJobs, "--set=maxDeletes=3")
	sweeper.run().Exits(0).Says("leaves 4 for later sweeps")
	s.Gone("Job/z-oldest")
	s.Intact("Job/a-newer", "Job/b-newer")

	// So much that the collector owes is a reason to look, and no choice of Jobs makes room for it.
	owner := s.Create(serviceNamed("owner"))
	s.Delete("Service/owner", metav1.DeletePropagationBackground)
	for _, name := range []string{"a", "b", "c", "d"} {
		s.Create(podNamed(name, ""), owner)
	}
	before := s.Settle(6)
	sweeper.run().Exits(1).Says("nothing was changed")
	s.Unchanged(before)
	assert.Equal(t, corev1.EventTypeWarning, awaitEvent(t, s, "SweepRefused", "").Type)
}

func TestTheSweepersPodMeetsTheRestrictedStandard(t *testing.T) {
	s := scene.New(t)
	s.Patch("Namespace/"+s.Namespace, "{metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}")
	admit := func(spec corev1.PodSpec) error {
		_, err := s.Cluster.Client.CoreV1().Pods(s.Namespace).Create(t.Context(),
			&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "trial"}, Spec: spec}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err
	}
	pod := installSweeper(t, s).pod
	lax := pod
	lax.SecurityContext = nil
	s.Until("the standard to be enforced", func() bool {
		err := admit(lax)
		return err != nil && strings.Contains(err.Error(), "violates PodSecurity")
	})

	assert.NoError(t, admit(pod))
}

func TestTheSweeperChartRefusesBadValues(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		template := []string{"template", s.Checkout.Path("deploy", "sweeper"), "--kube-version=" + string(lab.Kubernetes134)}
		s.Helm(append(template, sweepJobs, "--set=jobs.selector=a in (b)", "--set=maxDeletes=1000000")...).Exits(0).
			Says("- --selector=a in (b)", "--max-deletes=1000000")
		for values, message := range map[string]string{
			"minAge=1w": "minAge", "scope=all": "scope", "dryrun=true": "dryrun", "jobs.selector=a": "jobs.enabled",
		} {
			s.Helm(slices.Concat(template, []string{"--set", values})...).Exits(1).Says(message)
		}
	}, scene.NoCluster)
}

func deployFile(t *testing.T, s *scene.Scene, path string) string {
	t.Helper()
	content, err := os.ReadFile(s.Checkout.Path("deploy", path))
	require.NoError(t, err)
	return string(content)
}
