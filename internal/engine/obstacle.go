package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// Cause is a kind of thing that keeps a deleted object from going.
type Cause int

const (
	// Finalizer is another controller's finalizer, in the object's metadata.
	Finalizer Cause = iota
	// NamespaceFinalizer is one in a Namespace's spec.
	NamespaceFinalizer
	// GracePeriod means that a pod still has time to stop.
	GracePeriod
	// Kubelet means that a pod is past its grace period on a node that seems well.
	Kubelet
	// NodeUnreachable means that a pod's node is NotReady or gone.
	NodeUnreachable
	// Orphaning means that the garbage collector has not set the object's dependents free.
	Orphaning
	// Mounted means that pods which nobody has deleted mount the claim.
	Mounted
	// Bound means that the volume is bound to a claim.
	Bound
	// OtherObjects means that dependents or contents have to go first.
	OtherObjects
	// NamespaceController means that the namespace controller has not finished, though nothing is seen inside.
	NamespaceController
	// ControlPlane is what is left: Kubernetes itself has not finished the delete.
	ControlPlane
)

// Obstacle is one thing that keeps a deleted object from going.
type Obstacle struct {
	Cause  Cause
	Detail string
	// Finalizers are those to blame, out of AllFinalizers, the whole list that they are in.
	Finalizers, AllFinalizers []string
	// Awaited are the objects that it waits for.
	Awaited []*kube.Object
}

// Account explains why deleted objects have not gone. An uninstall's report and doctor both use it.
type Account struct {
	*awaiting
	observer *Observer
	nodes    map[string]string // the fault of each node that has been read
}

// Account first reads pods in full, for their nodes and claims, wherever a terminating pod or claim is of concern.
func (o *Observer) Account(ctx context.Context, concerns func(*kube.Object) bool) *Account {
	namespaces := sets.New[string]()
	for object := range o.view.Objects() {
		if object.Deleting() && (object.Kind == kube.Pod || object.Kind == kube.Claim) && concerns(object) {
			namespaces.Insert(object.Namespace)
		}
	}
	_, _ = o.view.Answer(ctx, facts.Questions{Mounts: namespaces}) // that only sharpens the account
	return &Account{awaiting: newAwaiting(o.view.World), observer: o, nodes: map[string]string{}}
}

// Obstacles returns all that holds a deleted object, so that one round of cures frees it. It fails only
// if the object is a Namespace that cannot be read.
func (a *Account) Obstacles(ctx context.Context, o *kube.Object) ([]Obstacle, error) {
	var obstacles []Obstacle
	if finalizers := o.ControllersFinalizers(); len(finalizers) > 0 {
		obstacles = append(obstacles, finalizerObstacle(Finalizer, finalizers, o.Finalizers))
	}
	awaited := a.Awaited(o)
	undeleted := slices.DeleteFunc(slices.Clone(awaited), (*kube.Object).Deleting)
	switch {
	case o.Kind == kube.Pod && o.GracePeriod > 0:
		obstacles = append(obstacles, a.podObstacle(ctx, o))
	case o.Orphaning():
		obstacles = append(obstacles, Obstacle{Cause: Orphaning, Detail: "only the garbage collector can orphan dependents, and it has not"})
	case o.Kind == kube.Namespace:
		more, err := a.namespaceObstacles(ctx, o, awaited)
		return append(obstacles, more...), err
	case o.Kind == kube.Claim && len(undeleted) > 0:
		obstacles = append(obstacles, Obstacle{Cause: Mounted, Detail: "mounted by " + enumerate(undeleted), Awaited: undeleted})
	case len(awaited) > 0:
		obstacles = append(obstacles, waitingFor(awaited))
	case slices.Contains(o.Finalizers, kube.VolumeProtection):
		obstacles = append(obstacles, Obstacle{Cause: Bound, Detail: "bound to a claim"})
	case len(obstacles) > 0:
	case len(o.Finalizers) > 0:
		obstacles = append(obstacles, Obstacle{Cause: ControlPlane, Detail: "Kubernetes has not lifted its own finalizer " + strings.Join(o.Finalizers, ", ")})
	default:
		obstacles = append(obstacles, Obstacle{Cause: ControlPlane, Detail: "the API server has not finished the delete"})
	}
	return obstacles, nil
}

func (a *Account) podObstacle(ctx context.Context, pod *kube.Object) Obstacle {
	if _, known := a.nodes[pod.Node]; !known && pod.Node != "" {
		a.nodes[pod.Node] = a.observer.client.NodeFault(ctx, pod.Node)
	}
	switch {
	case a.nodes[pod.Node] != "":
		return Obstacle{Cause: NodeUnreachable, Detail: "on " + a.nodes[pod.Node]}
	case pod.DeletionTimestamp.After(a.observer.view.Now):
		return Obstacle{Cause: GracePeriod, Detail: fmt.Sprintf("within its grace period of %s", pod.GracePeriod)}
	}
	return Obstacle{Cause: Kubelet, Detail: "past its grace period, the kubelet has not confirmed that the containers have stopped"}
}

// namespaceObstacles never blames the finalizer "kubernetes". Lifting that would strand in etcd what could not be deleted.
func (a *Account) namespaceObstacles(ctx context.Context, o *kube.Object, awaited []*kube.Object) ([]Obstacle, error) {
	namespace, err := cluster.GetAs[corev1.Namespace](ctx, a.observer.client, o.Ref)
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var obstacles []Obstacle
	var all, foreign []string
	for _, finalizer := range namespace.Spec.Finalizers {
		if all = append(all, string(finalizer)); finalizer != corev1.FinalizerKubernetes {
			foreign = append(foreign, string(finalizer))
		}
	}
	if len(foreign) > 0 {
		obstacles = append(obstacles, finalizerObstacle(NamespaceFinalizer, foreign, all))
	}
	switch {
	case len(awaited) > 0:
		return append(obstacles, waitingFor(awaited)), nil
	case len(foreign) == len(all):
		return obstacles, nil
	}
	var conditions []string
	for _, condition := range namespace.Status.Conditions {
		if condition.Status == corev1.ConditionTrue {
			conditions = append(conditions, condition.Message)
		}
	}
	detail := cmp.Or(strings.Join(conditions, "; "), "the namespace controller has not finished with it")
	return append(obstacles, Obstacle{Cause: NamespaceController, Detail: detail}), nil
}

func finalizerObstacle(cause Cause, finalizers, all []string) Obstacle {
	return Obstacle{Cause: cause, Detail: "no controller has lifted finalizer " + strings.Join(finalizers, ", "), Finalizers: finalizers, AllFinalizers: all}
}

func waitingFor(awaited []*kube.Object) Obstacle {
	return Obstacle{Cause: OtherObjects, Detail: "waiting for " + enumerate(awaited), Awaited: awaited}
}

func enumerate(objects []*kube.Object) string {
	names := make([]string, len(objects))
	for i, o := range objects {
		names[i] = o.Qualified()
	}
	return hint.Enumerate(names, 3)
}
