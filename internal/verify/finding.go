package verify

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// finding is why an object is left, and the change to the chart that cures it.
type finding struct {
	reason      plan.Reason
	cause, cure string
}

const (
	moveToManifest = "Make it an ordinary object of the chart."
	ownOrDelete    = "Have the program that makes it set an owner reference to one of the chart's objects, or delete it in a post-delete hook."
)

var (
	undeletedHook = finding{plan.ReasonHook, "It is a hook, and Helm deletes a hook only by its delete policy.",
		"Annotate it with helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded. If the release needs it while it runs, make it an ordinary object of the chart."}
	hookCRD      = finding{plan.ReasonShared, "It is a hook, and Helm never deletes a hook that is a CRD.", moveToManifest}
	keptByPolicy = finding{plan.ReasonKeepPolicy, "It has the annotation helm.sh/resource-policy.", "Remove the annotation, or put it behind a value."}
	inCRDFolder  = finding{plan.ReasonShared, "It is in a crds/ folder, from which Helm installs and never deletes.",
		"Move it to templates/, or to a chart of its own. Deleting a CRD deletes all its objects, so many charts leave it on purpose."}
	setsClaim = finding{plan.ReasonData, "It is a StatefulSet's claim, which outlives the StatefulSet.",
		"Set spec.persistentVolumeClaimRetentionPolicy.whenDeleted: Delete on the StatefulSet, or offer that as a value."}
	madeAtRunTime = finding{plan.ReasonGenerated, "It was made while the release ran, and has no owner.", ownOrDelete}
	notCollected  = finding{plan.ReasonDescendant, "Its owner went, and the garbage collector did not remove it in time.",
		"Check the cluster with: helm tidy doctor --probe"}
	stuck = finding{plan.ReasonFinalizer, "It was deleted, and did not go.",
		"If the chart's own controller lifts the finalizer, delete the object in a pre-delete hook, while that controller still runs."}
)

// byReason explains what the rendered chart does not show. Any other reason is explained as madeAtRunTime.
var byReason = map[plan.Reason]finding{
	plan.ReasonHook: undeletedHook, plan.ReasonKeepPolicy: keptByPolicy, plan.ReasonClaim: setsClaim, plan.ReasonData: madeAtRunTime,
	plan.ReasonShared: madeAtRunTime, plan.ReasonGenerated: madeAtRunTime, plan.ReasonUnproven: madeAtRunTime, plan.ReasonTracked: madeAtRunTime,
	plan.ReasonDescendant: notCollected, plan.ReasonDangling: notCollected, plan.ReasonForeground: notCollected, plan.ReasonNoCollector: notCollected,
	plan.ReasonFinalizer: stuck, plan.ReasonTerminating: stuck, plan.ReasonWaiting: stuck, plan.ReasonNodeUnreachable: stuck,
	plan.ReasonLease: {cause: "One of the release's pods made it to elect a leader.", cure: "Put the Lease into the chart, with no spec, so that Helm deletes it."},
	plan.ReasonManifest: {cause: "It is in the manifest, and did not go with it.",
		cure: "Look for a program that creates it again, or for helm.sh/resource-policy in an earlier version of the chart."},
	plan.ReasonRecreated:     {cause: "Something creates it again after Helm has deleted it.", cure: "Stop that program in a pre-delete hook."},
	plan.ReasonDeleteRefused: {cause: "The API server refused to delete it.", cure: "If the chart's own webhook refuses, let it allow the delete."},
	plan.ReasonReleased:      {cause: "It is the volume of a claim that went.", cure: "Use a storage class whose reclaim policy is Delete."},
	plan.ReasonDeadBackend:   {cause: "It calls a Service that went with the release.", cure: ownOrDelete},
	plan.ReasonLiveOwner:     madeAtRunTime, plan.ReasonInUse: madeAtRunTime, plan.ReasonOtherDeployer: madeAtRunTime,
	plan.ReasonOtherRelease: madeAtRunTime, plan.ReasonOrphaned: madeAtRunTime, plan.ReasonCollateral: madeAtRunTime,
}

// Reasons returns the values that --allow takes.
func Reasons() []string {
	var reasons []string
	for reason := range byReason {
		reasons = append(reasons, string(reason))
	}
	slices.Sort(reasons)
	return reasons
}
