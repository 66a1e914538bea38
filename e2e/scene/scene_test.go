package scene_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

func TestMain(m *testing.M) { scene.Main(m) }

// These tests check what the others take on trust: a harness that sees too little would let them all pass.

func TestContentsHoldEveryTypeAndTellANewObjectFromItsNamesake(t *testing.T) {
	s := scene.New(t, scene.NoPlugin)
	s.DefineWidgets()
	const widget = "{apiVersion: $GROUP/v1, kind: Widget, metadata: {name: one}}"
	s.Create(widget)
	s.Create(`
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: leader, finalizers: [example.com/hold]}
---
# nothing
`)
	before := s.Contents()
	require.Equal(t, []string{"Lease/leader", "Widget/one"}, before.Refs())

	s.Delete("Widget/one", metav1.DeletePropagationBackground)
	s.Create(widget)
	s.Delete("Lease/leader", metav1.DeletePropagationBackground)
	now := s.Contents()
	assert.NotEqual(t, before["Widget/one"].UID, now["Widget/one"].UID)
	assert.True(t, now["Lease/leader"].Terminating)

	s.Patch("Lease/leader", "{metadata: {finalizers: null}}")
	s.HoldsOnly("Widget/one")
}

func TestTheAuditLogHoldsOnlyTheScenesOwnCommands(t *testing.T) {
	s := scene.New(t, scene.NoPlugin)
	s.Install("shop")
	stranger, err := s.Cluster.NewAdmin()
	require.NoError(t, err)

	mark := s.Mark()
	s.Helm("status", scene.Release).Exits(0)
	s.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: unseen}}")
	s.Neighbour().As(stranger).Install("shop")
	assert.NotEmpty(t, s.Requests(mark))
	assert.Empty(t, s.Writes(mark))

	s.Helm("uninstall", scene.Release).Exits(0)
	var deployments []lab.Request
	for _, request := range s.Writes(mark) {
		if request.Object.Resource == "deployments" {
			deployments = append(deployments, request)
		}
	}
	require.Len(t, deployments, 1)
	assert.Equal(t, "delete", deployments[0].Verb)
	assert.Equal(t, new(metav1.DeletePropagationBackground), deployments[0].DeleteOptions.PropagationPolicy)
}

func TestAServiceAccountHasOnlyItsOwnRights(t *testing.T) {
	s := scene.New(t, scene.NoPlugin)
	s.As(s.ServiceAccount("default")).Helm("list").Exits(1).Says("system:serviceaccount:"+s.Namespace+":default", "forbidden")
}

func TestTheKubeletPlaysEachKindOfPod(t *testing.T) {
	for name, cluster := range map[string][]scene.Option{"current": {scene.NoPlugin}, "old": {scene.NoPlugin, scene.OldKubernetes}} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t, cluster...)
			pod := func(name, image, restartPolicy, node string) *scene.Object {
				return s.Create("{apiVersion: v1, kind: Pod, metadata: {name: " + name + "}, spec: {nodeName: '" + node +
					"', restartPolicy: " + restartPolicy + ", containers: [{name: main, image: " + image + "}]}}")
			}
			phase := func(name string) string {
				pod, err := s.Cluster.Client.CoreV1().Pods(s.Namespace).Get(t.Context(), name, metav1.GetOptions{})
				require.NoError(t, err)
				return string(pod.Status.Phase)
			}
			pod("stranded", "app", "Always", lab.DeadNode)
			pod("finishes", "app", "Never", "")
			pod("fails", lab.FailingImage, "Never", "")
			pod("hangs", lab.HangingImage, "Never", "")
			slow := pod("slow", "app", "Always", lab.SlowNode)
			for name, want := range map[string]string{"finishes": "Succeeded", "fails": "Failed", "hangs": "Running", "slow": "Running"} {
				s.Until(name+" to be "+want, func() bool { return phase(name) == want })
			}

			s.Delete("Pod/stranded", metav1.DeletePropagationBackground)
			s.Delete("Pod/slow", metav1.DeletePropagationBackground)
			s.AwaitGone("Pod/slow")
			assert.True(t, s.Kubelet.ShutDownCleanly(slow.GetUID()))
			assert.Equal(t, "Pending", phase("stranded"))
		})
	}
}
