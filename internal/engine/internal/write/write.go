// Package write is the gate: the only code that changes a release's objects. It takes nothing but a step that the
// planner has issued, and only the engine can import it.
package write

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// Gate sends steps to one cluster. It is safe for concurrent use.
type Gate struct {
	cluster  *cluster.Client
	metadata metadata.Interface
	dynamic  dynamic.Interface
	broken   error
}

// New returns the gate to the cluster that the client reads.
func New(client *cluster.Client) *Gate {
	g := &Gate{cluster: client}
	if g.metadata, g.broken = metadata.NewForConfig(client.Config()); g.broken == nil {
		g.dynamic, g.broken = dynamic.NewForConfig(client.Config())
	}
	return g
}

// ErrNotIssued is the answer to a Step that no plan has filled in.
var ErrNotIssued = errors.New("the step is not from a plan")

// Send sends the step with its preconditions. It returns the object if it has created or marked one, and cluster.ErrChanged or
// cluster.ErrGone if the object is not as the plan saw it.
func (g *Gate) Send(ctx context.Context, step plan.Step) (*kube.Object, error) {
	if step.Action() == 0 {
		return nil, ErrNotIssued
	}
	if g.broken != nil {
		return nil, g.broken
	}
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	w := step.Write()
	if w.Action == plan.Create {
		return g.create(ctx, w)
	}
	resource, err := g.cluster.Resource(w.Target.Kind, "")
	if err != nil {
		return nil, err
	}
	objects := g.metadata.Resource(resource).Namespace(w.Target.Namespace)
	switch w.Action {
	case plan.Unfinalize:
		return nil, cluster.Conditional(unfinalize(ctx, objects, w))
	case plan.Mark:
		marked, err := mark(ctx, objects, w)
		if err != nil {
			return nil, cluster.Conditional(err)
		}
		return cluster.FromMetadata(w.Target.Kind, resource, marked), nil
	}
	return nil, cluster.Conditional(objects.Delete(ctx, w.Target.Name, deleteOptions(w)))
}

func deleteOptions(w plan.Write) metav1.DeleteOptions {
	options := metav1.DeleteOptions{PropagationPolicy: &w.Propagation, Preconditions: &metav1.Preconditions{}}
	if w.UID != "" {
		options.Preconditions.UID = &w.UID
	}
	if w.ResourceVersion != "" {
		options.Preconditions.ResourceVersion = &w.ResourceVersion
	}
	if w.Action == plan.Force {
		options.GracePeriodSeconds = new(int64(0))
	}
	return options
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

func unfinalize(ctx context.Context, objects metadata.ResourceInterface, w plan.Write) error {
	var patch []patchOperation
	if w.ResourceVersion != "" {
		patch = append(patch, operation("replace", "resourceVersion", w.ResourceVersion)) // the server makes this a precondition
	}
	if w.UID != "" {
		patch = append(patch, operation("test", "uid", string(w.UID)))
	}
	body, err := json.Marshal(append(patch, operation("test", "finalizers", w.Finalizers), operation("replace", "finalizers", w.Remaining)))
	if err != nil {
		return err
	}
	_, err = objects.Patch(ctx, w.Target.Name, types.JSONPatchType, body, metav1.PatchOptions{})
	if _, hasCause := apierrors.StatusCause(err, metav1.CauseTypeFieldValueInvalid); apierrors.IsInvalid(err) && !hasCause {
		return fmt.Errorf("%w: %w", cluster.ErrChanged, err) // a test has failed
	}
	return err
}

// mark has the UID and the resourceVersion in its patch, which the server takes for preconditions.
func mark(ctx context.Context, objects metadata.ResourceInterface, w plan.Write) (*metav1.PartialObjectMetadata, error) {
	body, err := json.Marshal(map[string]metav1.ObjectMeta{"metadata": {
		UID: w.UID, ResourceVersion: w.ResourceVersion, Labels: map[string]string{track.LeftBy: w.LeftBy}, Annotations: map[string]string{track.Left: w.Left},
	}})
	if err != nil {
		return nil, err
	}
	return objects.Patch(ctx, w.Target.Name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: track.MarkManager})
}

// create writes under Helm's field manager. If the manifest's apiVersion is no longer served, it uses one that is.
func (g *Gate) create(ctx context.Context, w plan.Write) (*kube.Object, error) {
	resource, err := g.cluster.Resource(w.Target.Kind, w.Manifest.GetAPIVersion())
	if err != nil {
		return nil, err
	}
	w.Manifest.SetAPIVersion(resource.GroupVersion().String())
	w.Manifest.SetNamespace(w.Target.Namespace)
	w.Manifest.SetResourceVersion("")
	created, err := g.dynamic.Resource(resource).Namespace(w.Target.Namespace).Create(ctx, w.Manifest, metav1.CreateOptions{FieldManager: "helm"})
	if err != nil {
		return nil, err
	}
	return cluster.FromWhole(w.Target.Kind, resource, created)
}
