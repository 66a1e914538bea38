package engine

// Phase is how far a run has come. A run passes through the phases in this order, and skips those that
// have nothing to do. Only Proving can lead back, when something has appeared again.
type Phase int

const (
	// Surveying reads the cluster and makes the first plan.
	Surveying Phase = iota
	// Planned means that the plan is ready and nothing has been changed. A dry run ends here.
	Planned
	// PreDeleteHooks runs the pre-delete hooks.
	PreDeleteHooks
	// DeletingWebhooks deletes the release's admission webhooks and policies, which could refuse the other deletes.
	DeletingWebhooks
	// DeletingFirst deletes the custom resources, and what has a controller's finalizer, while the operators still run.
	DeletingFirst
	// DeletingManifest deletes the rest of the manifest, in Helm's order. What those objects need stays until they have gone.
	DeletingManifest
	// PostDeleteHooks runs the post-delete hooks.
	PostDeleteHooks
	// Converging removes the hooks' objects and whatever the collector leaves, and waits until they are gone.
	Converging
	// DeletingContainers removes the Namespaces, and the CRDs that Helm would leave.
	DeletingContainers
	// Proving surveys again, to show that nothing is left.
	Proving
	// DeletingStorageNamespace deletes the Namespace that holds the records, if that is to go.
	DeletingStorageNamespace
	// ClosingRecord purges the release's records, or marks them as history.
	ClosingRecord
	// Finished is the end of a run that has left the records in place, or that had none.
	Finished
	// AwaitingStorageNamespace waits until the Namespace that held the records has gone.
	AwaitingStorageNamespace
	// Purged is the end of a run that has purged the records.
	Purged
)

// Done reports whether the run has ended.
func (p Phase) Done() bool { return p == Finished || p == Purged }

// DeletesBegun reports whether objects of the release may have been deleted.
func (p Phase) DeletesBegun() bool { return p >= DeletingWebhooks }

// RecordPurged reports whether the records are gone, so that another run would not find the release.
func (p Phase) RecordPurged() bool { return p >= AwaitingStorageNamespace }
