package doctor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// ground is what the objects of one finding have in common.
type ground struct {
	problem     Problem
	cause, cure string
	command     string // for a cure that is not aimed at each object
}

// hold is one thing that keeps an object from going.
type hold struct {
	ground
	actions []action
}

// Kubernetes lifts these itself when what uses or fills the object is gone. Taking one off would strand that.
const (
	claimProtection  = "kubernetes.io/pvc-protection"
	volumeProtection = "kubernetes.io/pv-protection"
	crdCleanup       = "customresourcecleanup.apiextensions.k8s.io"
)

func foreignFinalizers(o *plan.Object) []string {
	return slices.DeleteFunc(o.ForeignFinalizers(), func(name string) bool {
		return name == claimProtection || name == volumeProtection || name == crdCleanup
	})
}

// holdsOn returns all that holds a stuck object, so that one round of cures frees it.
func (e *examination) holdsOn(ctx context.Context, o *plan.Object, contents *contents) []hold {
	var holds []hold
	if foreign := foreignFinalizers(o); len(foreign) > 0 {
		holds = append(holds, hold{
			finalizerGround(foreign),
			[]action{{verb: "patch", ref: o.Ref, flags: removal("/metadata/finalizers", "", o.Finalizers, foreign)}},
		})
	}
	describe := []action{{verb: "describe", ref: o.Ref}}
	switch leaves := contents.awaitedLeaves(o); {
	case o.Kind == plan.Pod && o.Grace > 0:
		holds = append(holds, e.nodeHold(ctx, o))
	case o.Orphaning():
		holds = append(holds, hold{ground: ground{
			problem: NoCollector, cause: "only the garbage collector can orphan dependents, and it has not",
			cure: "Repair the garbage collector. To test it, run:", command: e.tidy("doctor", e.Namespace, "--probe"),
		}})
	case o.Kind == plan.Namespace:
		holds = append(holds, e.namespaceHolds(ctx, o, leaves)...)
	case o.Kind == plan.Claim && slices.ContainsFunc(leaves, func(pod *plan.Object) bool { return !pod.Deleting() }):
		pods := slices.DeleteFunc(leaves, (*plan.Object).Deleting)
		holds = append(holds, hold{
			ground{problem: InUse, cause: "mounted by " + enumerate(pods), cure: "Stop the workload that uses the claim, or run:"},
			each("delete", pods),
		})
	case len(leaves) > 0:
		holds = append(holds, waitingFor(leaves))
	case slices.Contains(o.Finalizers, volumeProtection):
		holds = append(holds, hold{ground{problem: InUse, cause: "bound to a claim", cure: "Delete the claim, which this names:"}, describe})
	case len(holds) == 0:
		cause := "the API server has not finished the delete"
		if len(o.Finalizers) > 0 {
			cause = "Kubernetes has not lifted its own finalizer " + strings.Join(o.Finalizers, ", ")
		}
		holds = append(holds, hold{ground{problem: Terminating, cause: cause, cure: "Check that the control plane is well. For the events, run:"}, describe})
	}
	return holds
}

func (e *examination) nodeHold(ctx context.Context, pod *plan.Object) hold {
	g := ground{
		problem: Terminating, cause: "the kubelet has not confirmed that the containers have stopped",
		cure: "Look at the node or, once sure that they have, run:",
	}
	if fault := e.nodeFault(ctx, pod.Node); fault != "" {
		g = ground{problem: NodeUnreachable, cause: "on " + fault, cure: "Bring the node back or, once sure that its pods have stopped, run:"}
	}
	return hold{g, []action{{verb: "delete", ref: pod.Ref, flags: "--force --grace-period 0 --wait=false"}}}
}

// namespaceHolds never offers to lift the finalizer "kubernetes", which would strand in etcd what could not be deleted.
func (e *examination) namespaceHolds(ctx context.Context, o *plan.Object, leaves []*plan.Object) []hold {
	namespace, err := e.client.Core.Namespaces().Get(ctx, o.Name, metav1.GetOptions{})
	if err != nil {
		if !apierrors.IsNotFound(err) {
			e.notChecked("namespaces", "", err)
		}
		return nil
	}
	var holds []hold
	var names, foreign []string
	for _, finalizer := range namespace.Spec.Finalizers {
		if names = append(names, string(finalizer)); finalizer != corev1.FinalizerKubernetes {
			foreign = append(foreign, string(finalizer))
		}
	}
	if len(foreign) > 0 {
		g := finalizerGround(foreign)
		// Only the finalize subresource changes spec.finalizers, and it takes no patch.
		g.command = e.kubectlLine("patch namespaces/"+o.Name, "", "--dry-run=client -o json "+removal("/spec/finalizers", "", names, foreign)) +
			" | " + e.kubectlLine("replace --raw /api/v1/namespaces/"+o.Name+"/finalize", "", "-f -")
		holds = append(holds, hold{ground: g})
	}
	switch {
	case len(leaves) > 0:
		return append(holds, waitingFor(leaves))
	case len(foreign) == len(names):
		return holds
	}
	var causes []string
	for _, condition := range namespace.Status.Conditions {
		if condition.Status == corev1.ConditionTrue {
			causes = append(causes, condition.Message)
		}
	}
	return append(holds, hold{
		ground{
			problem: Waiting, cause: cmp.Or(strings.Join(causes, "; "), "the namespace controller has not finished with it"),
			cure: "Cure the findings above, if any, and check that kube-controller-manager runs. To follow it, run:",
		},
		[]action{{verb: "describe", ref: o.Ref}},
	})
}

func finalizerGround(finalizers []string) ground {
	return ground{
		problem: Finalizer, cause: "no controller has lifted finalizer " + strings.Join(finalizers, ", "),
		cure: "Start the controller that owns the finalizer or, to skip its clean-up, run:",
	}
}

// waitingFor points at the findings of the objects that are stuck themselves, and offers to delete the rest.
func waitingFor(leaves []*plan.Object) hold {
	g := ground{problem: Waiting, cause: "waiting for " + enumerate(leaves)}
	if untouched := slices.DeleteFunc(slices.Clone(leaves), (*plan.Object).Deleting); len(untouched) > 0 {
		g.cure = "Nothing has deleted some of these. Cure the findings above, if any, or run:"
		return hold{g, each("delete --wait=false", untouched)}
	}
	g.cure = "It goes when they do: cure what holds them. To see them, run:"
	return hold{g, each("get", leaves)}
}

func each(verb string, objects []*plan.Object) []action {
	actions := make([]action, len(objects))
	for i, o := range objects {
		actions[i] = action{verb: verb, ref: o.Ref}
	}
	return actions
}

func enumerate(objects []*plan.Object) string {
	names := make([]string, len(objects))
	for i, o := range objects {
		names[i] = o.Qualified()
	}
	return plan.Enumerate(names, 3)
}
