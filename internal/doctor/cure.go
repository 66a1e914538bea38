package doctor

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// ground is what the objects of one finding have in common.
type ground struct {
	problem     Problem
	cause, cure string
	command     string // for a cure that is not aimed at each object
}

// cureFor says how to clear one obstacle of a stuck object.
func (e *examination) cureFor(o *kube.Object, obstacle engine.Obstacle) (ground, []action) {
	cured := func(problem Problem, cure string) ground {
		return ground{problem: problem, cause: obstacle.Detail, cure: cure}
	}
	const startController = "Start the controller that owns the finalizer or, to skip its clean-up, run:"
	describe := []action{{verb: "describe", ref: o.Ref}}
	force := []action{{verb: "delete", ref: o.Ref, flags: "--force --grace-period 0 --wait=false"}}

	switch obstacle.Cause {
	case engine.Finalizer:
		patch := removal("/metadata/finalizers", "", obstacle.AllFinalizers, obstacle.Finalizers)
		return cured(Finalizer, startController), []action{{verb: "patch", ref: o.Ref, flags: patch}}
	case engine.NamespaceFinalizer:
		// Only the finalize subresource changes spec.finalizers, and it takes no patch.
		g, patch := cured(Finalizer, startController), removal("/spec/finalizers", "", obstacle.AllFinalizers, obstacle.Finalizers)
		g.command = e.kubectlLine("patch namespaces/"+o.Name, "", "--dry-run=client -o json "+patch) +
			" | " + e.kubectlLine("replace --raw /api/v1/namespaces/"+o.Name+"/finalize", "", "-f -")
		return g, nil
	case engine.GracePeriod, engine.Kubelet:
		return cured(Terminating, "Look at the node or, once sure that the containers have stopped, run:"), force
	case engine.NodeUnreachable:
		return cured(NodeUnreachable, "Bring the node back or, once sure that its pods have stopped, run:"), force
	case engine.Orphaning:
		g := cured(NoCollector, "Repair the garbage collector. To test it, run:")
		g.command = e.tidy("doctor", e.Namespace, "--probe")
		return g, nil
	case engine.Mounted:
		return cured(InUse, "Stop the workload that uses the claim, or run:"), each("delete", obstacle.Awaited)
	case engine.Bound:
		return cured(InUse, "Delete the claim, which this names:"), describe
	case engine.OtherObjects:
		// Those that are stuck themselves have findings of their own.
		if undeleted := slices.DeleteFunc(slices.Clone(obstacle.Awaited), (*kube.Object).Deleting); len(undeleted) > 0 {
			return cured(Waiting, "Nothing has deleted some of these. Cure the findings above, if any, or run:"), each("delete --wait=false", undeleted)
		}
		return cured(Waiting, "It goes when they do: cure what holds them. To see them, run:"), each("get", obstacle.Awaited)
	case engine.NamespaceController:
		return cured(Waiting, "Cure the findings above, if any, and check that kube-controller-manager runs. To follow it, run:"), describe
	}
	return cured(Terminating, "Check that the control plane is well. For the events, run:"), describe
}

func each(verb string, objects []*kube.Object) []action {
	actions := make([]action, len(objects))
	for i, o := range objects {
		actions[i] = action{verb: verb, ref: o.Ref}
	}
	return actions
}
