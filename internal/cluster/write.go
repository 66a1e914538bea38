package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// What a guarded write can find in place of the object that was read.
var (
	ErrChanged = errors.New("the object has changed since it was read")
	ErrGone    = errors.New("the object is gone")
)

// Delete deletes the object if it is still as it was read.
func (c *Client) Delete(ctx context.Context, o *plan.Object, policy metav1.DeletionPropagation) error {
	return c.delete(ctx, o, metav1.DeleteOptions{PropagationPolicy: &policy, Preconditions: unchanged(o)})
}

// Free takes an object out of foreground deletion. Old servers drop the finalizer, and then hold the
// changed resourceVersion against the same request, so only the UID can be required.
func (c *Client) Free(ctx context.Context, o *plan.Object) error {
	return c.delete(ctx, o, metav1.DeleteOptions{
		PropagationPolicy: new(metav1.DeletePropagationBackground), Preconditions: &metav1.Preconditions{UID: &o.UID},
	})
}

// Force deletes a pod without waiting for its node to confirm that it has stopped.
func (c *Client) Force(ctx context.Context, pod *plan.Object) error {
	return c.delete(ctx, pod, metav1.DeleteOptions{
		PropagationPolicy: new(metav1.DeletePropagationBackground), Preconditions: unchanged(pod), GracePeriodSeconds: new(int64(0)),
	})
}

// Unfinalize removes the named finalizers from the object, if it is still as it was read.
func (c *Client) Unfinalize(ctx context.Context, o *plan.Object, names []string) error {
	var patch struct {
		Metadata struct {
			UID             types.UID `json:"uid"`
			ResourceVersion string    `json:"resourceVersion"`
			Finalizers      []string  `json:"finalizers"`
		} `json:"metadata"`
	}
	patch.Metadata.UID, patch.Metadata.ResourceVersion = o.UID, o.ResourceVersion
	patch.Metadata.Finalizers = slices.DeleteFunc(slices.Clone(o.Finalizers), func(name string) bool { return slices.Contains(names, name) })
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	return c.write(ctx, o, func(ctx context.Context, client metadata.ResourceInterface) error {
		_, err := client.Patch(ctx, o.Name, types.MergePatchType, body, metav1.PatchOptions{})
		return err
	})
}

func unchanged(o *plan.Object) *metav1.Preconditions {
	return &metav1.Preconditions{UID: &o.UID, ResourceVersion: &o.ResourceVersion}
}

func (c *Client) delete(ctx context.Context, o *plan.Object, options metav1.DeleteOptions) error {
	return c.write(ctx, o, func(ctx context.Context, client metadata.ResourceInterface) error {
		return client.Delete(ctx, o.Name, options)
	})
}

func (c *Client) write(ctx context.Context, o *plan.Object, send func(context.Context, metadata.ResourceInterface) error) error {
	r, err := c.resource(o.Kind)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	switch err := send(ctx, c.metadata.Resource(r.version()).Namespace(o.Namespace)); {
	case absent(err):
		return ErrGone
	case apierrors.IsConflict(err):
		return ErrChanged
	default:
		return err
	}
}
