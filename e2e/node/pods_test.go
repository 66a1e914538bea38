//go:build node

package node

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	labnode "github.com/helm-tidy/helm-tidy/internal/lab/node"
)

// container returns a container that runs the script, as a YAML flow mapping.
func container(name, script string) string {
	return fmt.Sprintf("{name: %s, image: %q, args: [%q]}", name, labnode.ShellImage, script)
}

// job returns a Job that is not retried. The annotations and the fields of its pod's spec are the insides of flow mappings.
func job(name, annotations, podSpec string) string {
	return fmt.Sprintf("---\n{apiVersion: batch/v1, kind: Job, metadata: {name: %s, annotations: {%s}}, "+
		"spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, terminationGracePeriodSeconds: 1, %s}}}}\n", name, annotations, podSpec)
}

func running(script string) string { return "containers: [" + container("main", script) + "]" }

// deployment returns a Deployment whose one pod has the label app=web.
func deployment(graceSeconds int, script string) string {
	return fmt.Sprintf("---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, "+
		"template: {metadata: {labels: {app: web}}, spec: {terminationGracePeriodSeconds: %d, %s}}}}\n", graceSeconds, running(script))
}

// awaitLog waits for a pod with that label to have logged the phrase, and returns the pod and its log.
func awaitLog(t *testing.T, s *scene.Scene, selector, phrase string) (pod corev1.Pod, log string) {
	t.Helper()
	pods := s.Cluster.Client.CoreV1().Pods(s.Namespace)
	found := false
	defer func() {
		if !found {
			t.Logf("The last pod seen had the status %+v, and the log:\n%s", pod.Status, log)
		}
	}()
	s.Until(fmt.Sprintf("a pod with %s to log %q", selector, phrase), func() bool {
		list, err := pods.List(t.Context(), metav1.ListOptions{LabelSelector: selector})
		require.NoError(t, err)
		for _, pod = range list.Items {
			if pod.Status.Phase == corev1.PodPending {
				continue
			}
			// Each read costs the emulated kubelet a good deal of its time.
			time.Sleep(time.Second)
			text, err := pods.GetLogs(pod.Name, &corev1.PodLogOptions{}).DoRaw(t.Context())
			if log = string(text); err == nil && strings.Contains(log, phrase) {
				found = true
				break
			}
		}
		return found
	})
	return pod, log
}

// awaitSuccess waits for the Job to end, and returns its log if it has succeeded.
func awaitSuccess(t *testing.T, s *scene.Scene, job string) string {
	t.Helper()
	succeeded := false
	s.Until("Job "+job+" to end", func() bool {
		live, err := s.Cluster.Client.BatchV1().Jobs(s.Namespace).Get(t.Context(), job, metav1.GetOptions{})
		require.NoError(t, err)
		succeeded = live.Status.CompletionTime != nil
		return succeeded || live.Status.Failed > 0
	})
	_, log := awaitLog(t, s, "job-name="+job, "")
	require.True(t, succeeded, "Job %s failed:\n%s", job, log)
	return log
}
