//go:build node

package node

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestAPodGetsItsGracePeriodAndHasEndedWhenTidyExits(t *testing.T) {
	t.Parallel()
	const slowToStop = "trap 'sleep 10; exit 7' TERM; echo started; sleep 1d & wait"
	for name, tc := range map[string]struct {
		pod      string
		flags    []string
		exitCode int32
	}{
		"it stops by itself":           {pod: deployment(60, slowToStop), exitCode: 7},
		"--force-pods does not cut it": {pod: deployment(60, slowToStop), flags: []string{"--force-pods"}, exitCode: 7},
		"it ignores the signal":        {pod: deployment(10, "echo started; exec sleep 1d"), exitCode: 137},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t, scene.RealNode)
			s.Install(s.NewChart(tc.pod))
			pod, _ := awaitLog(t, s, "app=web", "started")
			changes, err := s.Cluster.Client.CoreV1().Pods(s.Namespace).Watch(t.Context(),
				metav1.ListOptions{ResourceVersion: pod.ResourceVersion, TimeoutSeconds: new(int64(300))})
			require.NoError(t, err)
			defer changes.Stop()

			s.Uninstall(tc.flags...).Exits(0).Lists("removed", "", "Pod/"+pod.Name)
			s.HoldsOnly()

			ended := lastState(t, changes).Status.ContainerStatuses[0].State.Terminated
			require.NotNil(t, ended, "the pod was removed while its container ran")
			assert.Equal(t, tc.exitCode, ended.ExitCode)
		})
	}
}

// lastState returns the first pod to be deleted, as it was then.
func lastState(t *testing.T, changes watch.Interface) *corev1.Pod {
	t.Helper()
	for change := range changes.ResultChan() {
		if change.Type == watch.Deleted {
			return change.Object.(*corev1.Pod)
		}
	}
	require.FailNow(t, "the watch ended before a pod was deleted")
	return nil
}
