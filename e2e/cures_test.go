package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// shopClaim is what the chart "shop" leaves on purpose.
const shopClaim = "PersistentVolumeClaim/data-shop-db-0"

func TestADeadCollectorLeavesNothingBehind(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		dependents := []string{"ReplicaSet/", "Pod/", "ControllerRevision/", "EndpointSlice/"}

		plain := s.Neighbour()
		plain.Install("shop")
		plain.Settle(3)
		plain.Helm("uninstall", scene.Release, "--wait").Exits(0)
		littered := plain.Settle(3)
		for _, kind := range dependents {
			require.NotEmpty(t, littered.Refs(kind), "plain Helm should leave a %s", kind)
		}

		s.Install("shop", s.PostRenderer()...)
		before := s.Settle(3)
		result := s.Uninstall().Exits(0).Lists("removed", "descendant", before.Refs(dependents...)...).Lists("kept", "data", shopClaim)
		assert.True(t, result.Report().Clean)
		assert.Equal(t, "helm", result.Entry("Deployment/shop-web").By)
		assert.Equal(t, "tidy", result.Entry("Pod/shop-db-0").By)
		s.HoldsOnly(shopClaim)
		plain.Unchanged(littered)
	}, scene.CollectorOff)
}

func TestAReleaseThatNeverSawThePostRendererIsCleanedToo(t *testing.T) {
	for chart, pods := range map[string]int{"shop": 3, "job-pods-left-behind": 2, "orphaned-pods": 2} {
		t.Run(chart, func(t *testing.T) {
			s := scene.New(t, scene.CollectorOff)
			s.Install(chart)
			before := s.Settle(pods)
			s.Uninstall("--delete-data").Exits(0).Lists("removed", "descendant", before.Refs("Pod/")...)
			s.HoldsOnly()
		})
	}
}

func TestAWorkingCollectorGetsTheCredit(t *testing.T) {
	for name, cluster := range map[string][]scene.Option{"current": nil, "old": {scene.OldKubernetes}} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t, cluster...)
			s.Install("orphaned-pods")
			before, mark := s.Settle(2), s.Mark()
			result := s.Uninstall("--gc-wait=80s").Exits(0)
			for _, ref := range before.Refs("Pod/", "ReplicaSet/") {
				assert.Equal(t, "collector", result.Entry(ref).By, ref)
			}
			// Not so for pods: tidy repeats the delete of one that it sees half done.
			for _, request := range s.Writes(mark) {
				assert.NotEqual(t, "replicasets", request.Object.Resource, "tidy sent %s", request)
			}
			s.HoldsOnly()
		})
	}
}

func TestPodsGetTheirGracePeriodAndAreAwaited(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Install("shop", "--set=web.node=slow")
	before := s.Settle(3)
	s.Uninstall().Exits(0)
	s.HoldsOnly(shopClaim)
	for _, ref := range before.Refs("Pod/shop-web-") {
		assert.True(t, s.Kubelet.ShutDownCleanly(before[ref].UID), "%s was cut off", ref)
	}
}

// hangPlainHelm runs the uninstall that never ends.
func hangPlainHelm(t *testing.T, s *scene.Scene) {
	t.Helper()
	helm := s.HelmBinary.Version
	if helm == lab.OldestHelm3 { // it has no --cascade
		helm = lab.Helm3
	}
	program, err := helm.Tool().Program(t.Context(), "helm")
	require.NoError(t, err)
	result := s.Run(program, "uninstall", scene.Release, "--cascade=foreground", "--wait", "--timeout=5s").Exits(1)
	require.Regexp(t, "deadline exceeded|timed out", result.Stderr)
}

// The tests on the old Kubernetes run alone: Services that hang there keep its controllers too busy for anything else.

func TestServicesThatHangInForegroundDeletionAreFreed(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		plain := s.Neighbour()
		plain.Install("foreground-services")
		plain.Settle(0)
		hangPlainHelm(t, plain)
		stuck := plain.List("Service")
		require.NotEmpty(t, stuck, "plain Helm should leave Services hanging")
		for _, service := range stuck {
			assert.Contains(t, service.GetFinalizers(), metav1.FinalizerDeleteDependents)
		}
		plain.Clear("Service")

		s.Install("foreground-services")
		before := s.Settle(0)
		s.Uninstall("--cascade=foreground").Exits(0).Lists("removed", "manifest", before.Refs("Service/")...)
		s.HoldsOnly()
	}, scene.OldKubernetes, scene.Alone)
}

func TestACustomResourceThatHangsWithItsServicesIsFreed(t *testing.T) {
	s := scene.New(t, scene.OldKubernetes, scene.Alone)
	s.DefineWidgets()
	require.NoError(t, s.Cluster.RestartControllers(t.Context()))
	install := func(s *scene.Scene) {
		s.Install("foreground-custom-resource", "--set=group="+s.Group)
		owner := s.Get("Widget/shop-db")
		for i := range 10 {
			s.Create(fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: db-%d}, spec: {selector: {app: db}, ports: [{port: 80}]}}", i), owner)
		}
		s.Settle(0)
	}

	plain := s.Neighbour()
	install(plain)
	hangPlainHelm(t, plain)
	require.Contains(t, plain.Get("Widget/shop-db").GetFinalizers(), metav1.FinalizerDeleteDependents)
	plain.Clear("Service")

	install(s)
	s.Delete("Widget/shop-db", metav1.DeletePropagationForeground)
	s.Uninstall().Exits(0).Lists("removed", "manifest", "Widget/shop-db")
	s.HoldsOnly()
}

func TestForegroundDeletionThatNoCollectorWillFinishIsFinished(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	plain := s.Neighbour()
	plain.Install("shop")
	plain.Settle(3)
	hangPlainHelm(t, plain)
	require.Contains(t, plain.Get("Deployment/shop-web").GetFinalizers(), metav1.FinalizerDeleteDependents)

	s.Install("shop")
	s.Settle(3)
	s.Uninstall("--cascade=foreground").Exits(0)
	s.HoldsOnly(shopClaim)
}
