// Package track names the labels and annotations that tie an object to a release.
// They are stored on users' objects, so a name here never changes.
package track

// What the post-renderer writes and reads.
const (
	// Release is the label that holds the release's name.
	Release = "helm-tidy/release"
	// ReleaseNamespace is the label that holds the release's namespace.
	ReleaseNamespace = "helm-tidy/release-namespace"
	// Workload is the label that stands in for Release when the name is unknown.
	Workload = "helm-tidy/workload"
	// TTL is the annotation that sets, or turns off, the TTL of one Job or CronJob.
	TTL = "helm-tidy/ttl"
)

// The labels of a release, which Helm keeps on its records.
const (
	// ReleaseTTL is how long after its last deployment `uninstall --expired` chooses the release: a duration, or "off".
	ReleaseTTL = "helm-tidy/release-ttl"
	// ReleaseTTLSetAt is when --release-ttl was last given. It tells a TTL that was set again from one that was inherited.
	ReleaseTTLSetAt = "helm-tidy/release-ttl-set-at"
	// Protect, unless it is "false", keeps a release from being uninstalled.
	Protect = "helm-tidy/protect"
)

// The mark on an object that an uninstall has kept.
const (
	// LeftBy is the label that holds the release's name.
	LeftBy = "helm-tidy/left-by"
	// Left is the annotation that says by what proof, and under which flags, the object may go.
	Left = "helm-tidy/left"
	// MarkManager is the field manager that writes both. It counts as no writer of the object.
	MarkManager = "helm-tidy-mark"
)

// What the watcher reads and writes.
const (
	// DeleteData is the label, with the value "true", by which a Namespace lets the watcher delete the claims in it.
	DeleteData = "helm-tidy/delete-data"
	// Inventory is the label of the ConfigMaps that hold inventories. Its value is the namespace of the release's records.
	Inventory = "helm-tidy/inventory"
)

// Annotations that Helm defines.
const (
	HelmReleaseName      = "meta.helm.sh/release-name"
	HelmReleaseNamespace = "meta.helm.sh/release-namespace"
	HelmHook             = "helm.sh/hook"
	HelmResourcePolicy   = "helm.sh/resource-policy"
)

// Labels in which charts, by convention, put the release's name.
const (
	Instance       = "app.kubernetes.io/instance"
	LegacyInstance = "release"
)
