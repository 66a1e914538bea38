package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// What a conditional write can find in place of the object that was read.
var (
	ErrChanged = errors.New("the object has changed since it was read")
	ErrGone    = errors.New("the object is gone")
)

// Delete deletes one of tidy's or Helm's own objects, a probe or a release record, if it is still as it was read.
func (c *Client) Delete(ctx context.Context, o *plan.Object) error {
	return c.DeleteStep(ctx, plan.Step{Verdict: &plan.Verdict{Object: o}, Propagation: metav1.DeletePropagationBackground})
}

// DeleteStep sends a step that is a delete, with its preconditions.
func (c *Client) DeleteStep(ctx context.Context, step plan.Step) error {
	options := metav1.DeleteOptions{PropagationPolicy: &step.Propagation, Preconditions: &metav1.Preconditions{}}
	if !step.Placeholder() {
		options.Preconditions.UID = &step.UID
	}
	if !step.UIDOnly && step.ResourceVersion != "" {
		options.Preconditions.ResourceVersion = &step.ResourceVersion
	}
	if step.Action == plan.Force {
		options.GracePeriodSeconds = new(int64(0))
	}
	return c.write(ctx, step.Object, func(ctx context.Context, client metadata.ResourceInterface) error {
		return client.Delete(ctx, step.Name, options)
	})
}

type patchOperation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value"`
}

func operation[T string | []string](op, field string, value T) patchOperation {
	raw, _ := json.Marshal(value) // strings always encode
	return patchOperation{Op: op, Path: "/metadata/" + field, Value: raw}
}

// Unfinalize removes the named finalizers from the step's object, if its finalizers are still those that were read.
func (c *Client) Unfinalize(ctx context.Context, step plan.Step, names []string) error {
	var patch []patchOperation
	if !step.UIDOnly {
		patch = append(patch, operation("replace", "resourceVersion", step.ResourceVersion)) // the server makes this a precondition
	}
	if !step.Placeholder() {
		patch = append(patch, operation("test", "uid", string(step.UID)))
	}
	rest := slices.DeleteFunc(slices.Clone(step.Finalizers), func(name string) bool { return slices.Contains(names, name) })
	body, err := json.Marshal(append(patch, operation("test", "finalizers", step.Finalizers), operation("replace", "finalizers", rest)))
	if err != nil {
		return err
	}
	return c.write(ctx, step.Object, func(ctx context.Context, client metadata.ResourceInterface) error {
		_, err := client.Patch(ctx, step.Name, types.JSONPatchType, body, metav1.PatchOptions{})
		if _, hasCause := apierrors.StatusCause(err, metav1.CauseTypeFieldValueInvalid); apierrors.IsInvalid(err) && !hasCause {
			return fmt.Errorf("%w: %w", ErrChanged, err) // a test has failed
		}
		return err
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
		return fmt.Errorf("%w: %w", ErrChanged, err)
	default:
		return err
	}
}

// Create creates a hook's object where the ref says, under Helm's field manager. If the manifest's
// apiVersion is no longer served, it uses the kind's preferred one.
func (c *Client) Create(ctx context.Context, ref plan.Ref, manifest *unstructured.Unstructured) (*plan.Object, error) {
	r, err := c.resource(ref.Kind)
	if err != nil {
		return nil, err
	}
	version := r.versions[0]
	for _, served := range r.versions {
		if served.GroupVersion().String() == manifest.GetAPIVersion() {
			version = served
		}
	}
	manifest = manifest.DeepCopy()
	manifest.SetAPIVersion(version.GroupVersion().String())
	manifest.SetNamespace(ref.Namespace)
	manifest.SetResourceVersion("")

	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	created, err := c.dynamic.Resource(version).Namespace(ref.Namespace).Create(ctx, manifest, metav1.CreateOptions{FieldManager: "helm"})
	if err != nil {
		return nil, err
	}
	return fromWhole(ref.Kind, version, created)
}
