package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Progress is how far a Job or Pod has come. It is zero for one that has failed, or is not there.
type Progress struct {
	Running   bool
	Succeeded time.Time
}

// Progress reads a Job or Pod.
func (c *Client) Progress(ctx context.Context, ref kube.Ref) (Progress, error) {
	u, err := c.getWhole(ctx, ref)
	if Absent(err) {
		return Progress{}, nil
	} else if err != nil {
		return Progress{}, err
	}
	if succeeded, failure := finished(ref, u); !succeeded {
		return Progress{Running: failure == nil}, nil
	}
	return Progress{Succeeded: succeededAt(ref, u)}, nil
}

// succeededAt falls back on the object's creation, which is never later.
func succeededAt(ref kube.Ref, u *unstructured.Unstructured) time.Time {
	times := []time.Time{u.GetCreationTimestamp().Time}
	if ref.Kind == kube.Job {
		var job kube.Object
		_ = with(&job, u, jobFacts) // finished has decoded it
		times = append(times, job.Succeeded)
	} else if pod, err := decode[corev1.Pod](u); err == nil {
		for _, container := range pod.Status.ContainerStatuses {
			if ended := container.State.Terminated; ended != nil {
				times = append(times, ended.FinishedAt.Time)
			}
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// AwaitSuccess waits for a Job or Pod to finish, and returns an error if it fails. As under Helm, one
// that disappears has succeeded: its TTL may have removed it.
func (c *Client) AwaitSuccess(ctx context.Context, ref kube.Ref) error {
	r, err := c.resource(ref.Kind)
	if err != nil {
		return err
	}
	client := c.dynamic.Resource(r.version()).Namespace(ref.Namespace)
	if _, err := client.List(ctx, metav1.ListOptions{FieldSelector: byName(ref.Name)}); Forbidden(err) {
		return err // the watch would retry this in silence until the time is up
	}
	source := oneByName(ref.Name, client.List, client.Watch)
	_, err = watchtools.UntilWithSync(ctx, source, &unstructured.Unstructured{}, vanished, func(event watch.Event) (bool, error) {
		u, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == watch.Deleted {
			return ok, nil
		}
		return finished(ref, u)
	})
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func finished(ref kube.Ref, u *unstructured.Unstructured) (bool, error) {
	if ref.Kind == kube.Pod {
		pod, err := decode[corev1.Pod](u)
		if err == nil && pod.Status.Phase == corev1.PodFailed {
			err = errors.New("the pod failed")
		}
		return pod.Status.Phase == corev1.PodSucceeded, err
	}
	job, err := decode[batchv1.Job](u)
	for _, condition := range job.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == batchv1.JobComplete:
			return true, nil
		case condition.Type == batchv1.JobFailed:
			return false, fmt.Errorf("the Job failed: %s", condition.Reason)
		}
	}
	return false, err
}
