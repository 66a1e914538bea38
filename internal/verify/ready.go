package verify

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// workload has the fields that say whether a Deployment, StatefulSet or DaemonSet is ready.
type workload struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Replicas int32 `json:"replicas"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration     int64 `json:"observedGeneration"`
		ReadyReplicas          int32 `json:"readyReplicas"`
		DesiredNumberScheduled int32 `json:"desiredNumberScheduled"`
		NumberReady            int32 `json:"numberReady"`
	} `json:"status"`
}

func (w *workload) ready() bool {
	return w.Status.ObservedGeneration >= w.Metadata.Generation &&
		w.Status.ReadyReplicas >= w.Spec.Replicas && w.Status.NumberReady >= w.Status.DesiredNumberScheduled
}

const (
	readyPoll = 500 * time.Millisecond
	// schedulerWait is how long a scheduler may take to say anything about a pod, even that it does not fit.
	schedulerWait = 5 * time.Second

	notScheduled = "No scheduler has looked at the release's pods, so verify could not see what they make while they run."
)

// awaitPods waits for the workloads in the namespace to be ready, so that they make what they make. Unlike
// Helm's --wait, it also ends on a control plane that runs no pods, as many in CI do not.
func (t *trial) awaitPods(ctx context.Context) error {
	var unready []string
	err := wait.PollUntilContextTimeout(ctx, readyPoll, t.Timeout, true, func(ctx context.Context) (bool, error) {
		var found []string
		for _, kind := range []kube.Kind{kube.Deployment, kube.StatefulSet, kube.DaemonSet} {
			workloads, err := cluster.ListAs[workload](ctx, t.client, kube.Scope{Kind: kind, Namespace: t.name})
			if err != nil {
				return false, err
			}
			for _, w := range slices.DeleteFunc(workloads, (*workload).ready) {
				found = append(found, kind.Kind+"/"+w.Metadata.Name)
			}
		}
		if unready = found; len(unready) == 0 {
			return true, nil
		}
		t.say("waiting for "+hint.Enumerate(unready, 3), true)
		pods, err := cluster.ListAs[corev1.Pod](ctx, t.client, kube.Scope{Kind: kube.Pod, Namespace: t.name})
		ignored := slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
			untouched := pod.Status.Phase == corev1.PodPending && pod.Spec.NodeName == "" && len(pod.Status.Conditions) == 0
			return untouched && t.client.Now().Sub(pod.CreationTimestamp.Time) > schedulerWait
		})
		if ignored && !slices.Contains(t.result.Warnings, notScheduled) {
			t.result.Warnings = append(t.result.Warnings, notScheduled)
		}
		return ignored, err
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("%s did not become ready within --timeout", hint.Enumerate(unready, 5))
	}
	return err
}
