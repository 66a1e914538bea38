package cluster

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// podsOf returns the pods of a Job, or the Pod itself.
func (c *Client) podsOf(ctx context.Context, o *kube.Object) ([]corev1.Pod, error) {
	options := metav1.ListOptions{Limit: firstPage, LabelSelector: "job-name=" + o.Name}
	if o.Kind == kube.Pod {
		options = metav1.ListOptions{Limit: firstPage, FieldSelector: fields.OneTermEqualSelector("metadata.name", o.Name).String()}
	}
	list, err := c.core.Pods(o.Namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	// The pods of an earlier Job of this name are still there if the collector is not working.
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool {
		owner := metav1.GetControllerOf(&pod)
		return pod.UID != o.UID && (owner == nil || owner.UID != o.UID)
	}), nil
}

// UnendedPods returns the pods of any Job of that name, past or present, that have neither succeeded nor failed.
// A user who may not list pods gets none, because Helm runs a hook without that right.
func (c *Client) UnendedPods(ctx context.Context, job kube.Ref) (map[types.UID]kube.Ref, error) {
	if len(validation.IsValidLabelValue(job.Name)) > 0 {
		return nil, nil // no such Job can have been created
	}
	list, err := c.core.Pods(job.Namespace).List(ctx, metav1.ListOptions{Limit: firstPage, LabelSelector: "job-name=" + job.Name})
	if Forbidden(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("looking for earlier pods of %s: %w", job, err)
	}
	pods := map[types.UID]kube.Ref{}
	for _, pod := range list.Items {
		owner, phase := metav1.GetControllerOf(&pod), pod.Status.Phase
		if owner != nil && owner.Kind == job.Kind.Kind && owner.Name == job.Name && phase != corev1.PodSucceeded && phase != corev1.PodFailed {
			pods[pod.UID] = kube.Ref{Kind: kube.Pod, Namespace: pod.Namespace, Name: pod.Name}
		}
	}
	return pods, nil
}

// CopyLogs writes the logs of every container of a Job or Pod that has started, the init containers first.
func (c *Client) CopyLogs(ctx context.Context, o *kube.Object, to io.Writer) error {
	pods, err := c.podsOf(ctx, o)
	for _, pod := range pods {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if container.State.Waiting != nil && container.LastTerminationState.Terminated == nil {
				continue
			}
			logs, failure := c.core.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: container.Name}).Stream(ctx)
			if failure == nil {
				_, failure = io.Copy(to, logs)
				_ = logs.Close()
			}
			if failure != nil && err == nil {
				err = fmt.Errorf("pod %s, container %s: %w", pod.Name, container.Name, failure)
			}
		}
	}
	return err
}

// WhyNotRunning returns the cluster's reason why a Job or Pod has not started, such as a quota that
// forbids its pod or an image that cannot be pulled. It is empty if there is none, or none can be read.
func (c *Client) WhyNotRunning(ctx context.Context, o *kube.Object) string {
	pods, _ := c.podsOf(ctx, o)
	for _, pod := range pods {
		for _, condition := range pod.Status.Conditions {
			if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
				return fmt.Sprintf("pod %s cannot be scheduled: %s", pod.Name, cmp.Or(condition.Message, condition.Reason))
			}
		}
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if waiting := container.State.Waiting; waiting != nil && waiting.Message != "" {
				return fmt.Sprintf("pod %s is in %s: %s", pod.Name, waiting.Reason, waiting.Message)
			}
		}
		if pod.Status.Phase == corev1.PodPending {
			return c.lastWarning(ctx, o.Namespace, pod.UID)
		}
	}
	if len(pods) > 0 {
		return ""
	}
	return c.lastWarning(ctx, o.Namespace, o.UID)
}

func (c *Client) lastWarning(ctx context.Context, namespace string, uid types.UID) string {
	about := fields.Set{"involvedObject.uid": string(uid), "type": corev1.EventTypeWarning}
	events, err := c.core.Events(namespace).List(ctx, metav1.ListOptions{Limit: firstPage, FieldSelector: about.String()})
	if err != nil || len(events.Items) == 0 {
		return ""
	}
	return slices.MaxFunc(events.Items, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) }).Message
}
