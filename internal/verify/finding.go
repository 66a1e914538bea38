package verify

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// finding is why an object is left, and the change to the chart that cures it.
type finding struct {
	reason      reason.Reason
	cause, cure string
}

const (
	moveToManifest = "Make it an ordinary object of the chart."
	ownOrDelete    = "Have the program that makes it set an owner reference to one of the chart's objects, or delete it in a post-delete hook."
)

var (
	undeletedHook = finding{reason.Hook, "It is a hook, and Helm deletes a hook only by its delete policy.",
		"Annotate it with helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded. If the release needs it while it runs, make it an ordinary object of the chart."}
	hookCRD      = finding{reason.Shared, "It is a hook, and Helm never deletes a hook that is a CRD.", moveToManifest}
	keptByPolicy = finding{reason.KeepPolicy, "It has the annotation helm.sh/resource-policy.", "Remove the annotation, or put it behind a value."}
	inCRDFolder  = finding{reason.Shared, "It is in a crds/ folder, from which Helm installs and never deletes.",
		"Move it to templates/, or to a chart of its own. Deleting a CRD deletes all its objects, so many charts leave it on purpose."}
	setsClaim = finding{reason.Data, "It is a StatefulSet's claim, which outlives the StatefulSet.",
		"Set spec.persistentVolumeClaimRetentionPolicy.whenDeleted: Delete on the StatefulSet, or offer that as a value."}
	madeAtRunTime = finding{reason.Generated, "It was made while the release ran, and has no owner.", ownOrDelete}
	notCollected  = finding{reason.Descendant, "Its owner went, and the garbage collector did not remove it in time.",
		"Check the cluster with: helm tidy doctor --probe"}
	stuck = finding{reason.Finalizer, "It was deleted, and did not go.",
		"If the chart's own controller lifts the finalizer, delete the object in a pre-delete hook, while that controller still runs."}
)

// byReason explains what the rendered chart does not show. Any other reason is explained as madeAtRunTime.
var byReason = map[reason.Reason]finding{
	reason.Hook: undeletedHook, reason.KeepPolicy: keptByPolicy, reason.Claim: setsClaim, reason.Data: madeAtRunTime,
	reason.Shared: madeAtRunTime, reason.Generated: madeAtRunTime, reason.Unproven: madeAtRunTime, reason.Tracked: madeAtRunTime,
	reason.Descendant: notCollected, reason.Dangling: notCollected, reason.Foreground: notCollected, reason.NoCollector: notCollected,
	reason.Finalizer: stuck, reason.Terminating: stuck, reason.Waiting: stuck, reason.NodeUnreachable: stuck,
	reason.Lease: {cause: "One of the release's pods made it to elect a leader.", cure: "Put the Lease into the chart, with no spec, so that Helm deletes it."},
	reason.Manifest: {cause: "It is in the manifest, and did not go with it.",
		cure: "Look for a program that creates it again, or for helm.sh/resource-policy in an earlier version of the chart."},
	reason.Recreated:     {cause: "Something creates it again after Helm has deleted it.", cure: "Stop that program in a pre-delete hook."},
	reason.DeleteRefused: {cause: "The API server refused to delete it.", cure: "If the chart's own webhook refuses, let it allow the delete."},
	reason.Released:      {cause: "It is the volume of a claim that went.", cure: "Use a storage class whose reclaim policy is Delete."},
	reason.DeadBackend:   {cause: "It calls a Service that went with the release.", cure: ownOrDelete},
	reason.LiveOwner:     madeAtRunTime, reason.InUse: madeAtRunTime, reason.OtherDeployer: madeAtRunTime,
	reason.OtherRelease: madeAtRunTime, reason.Orphaned: madeAtRunTime, reason.Collateral: madeAtRunTime,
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
