// Package reason declares why an object goes, is kept or remains. This is the one place for a new value: the public
// constants in uninstall/reason.go and the tables in docs/rules.md are generated, by `scripts/test ./internal/plan/rule -update`.
package reason

// Reason is the `reason` of an object in a report. Scripts read it, so a value never changes.
type Reason string

// The proofs: why an object may be deleted.
const (
	Manifest   Reason = "manifest"
	Hook       Reason = "hook"
	Descendant Reason = "descendant"
	Dangling   Reason = "dangling"
	Tracked    Reason = "tracked"
	Claim      Reason = "claim"
	Requested  Reason = "requested"
	Finished   Reason = "finished"
	Foreground Reason = "foreground"
	Collateral Reason = "collateral"
	Lease      Reason = "lease"
	Generated  Reason = "generated"
	Abandoned  Reason = "abandoned"
)

// The guards: why an object is kept. An object that lacks the flag for its proof is kept under that proof's reason.
const (
	KeepPolicy    Reason = "keep-policy"
	OtherRelease  Reason = "other-release"
	OtherDeployer Reason = "other-deployer"
	LiveOwner     Reason = "live-owner"
	InUse         Reason = "in-use"
	Data          Reason = "data"
	Shared        Reason = "shared"
	Orphaned      Reason = "orphaned"
	TooYoung      Reason = "too-young"
	WouldRerun    Reason = "would-rerun"
	Unproven      Reason = "unproven"
	Released      Reason = "released"
	Untrusted     Reason = "untrusted"
	Deferred      Reason = "deferred"
)

// The obstacles: why an object that should go remains. A guard's reason can be one too, if it came to hold during the run.
const (
	Finalizer       Reason = "finalizer"        // Another controller has not removed its finalizer.
	Terminating     Reason = "terminating"      // It is a pod that is shutting down, a Namespace that is being emptied, or another object whose delete Kubernetes has not finished.
	NodeUnreachable Reason = "node-unreachable" // It is a terminating pod on a node that is NotReady or gone.
	NoCollector     Reason = "no-collector"     // It needs something that only the garbage collector may do, and the collector has not done it.
	DeleteRefused   Reason = "delete-refused"   // RBAC or an admission webhook denied the delete, the server failed, or every attempt met a conflict.
	Recreated       Reason = "recreated"        // Something creates it again each time that it is deleted.
	DeadBackend     Reason = "dead-backend"     // It is a webhook configuration or APIService, made at run time, that calls only the release's Services. `--delete-webhooks` removes it.
	Waiting         Reason = "waiting"          // It is held back for another object's sake or for a kind that cannot be read, it waits for its owner, or the run ended before it was deleted.
)

var inShort = map[Reason]string{
	Manifest:   "in the manifest",
	Hook:       "a hook",
	Descendant: "goes with its owner",
	Dangling:   "its owner is gone",
	Tracked:    "has the release's tracking label, and no owner",
	Claim:      "a StatefulSet's claim",
	Requested:  "asked for",
	Lease:      "held by one of the release's pods",
	Generated:  "made by the release while it ran",
	Abandoned:  "left by a release that is not installed",
	Finished:   "a Job that has succeeded",
	Foreground: "stuck in foreground deletion",
}

// InShort is what a summary says of an object that has no detail of its own.
func (r Reason) InShort() string {
	if words, has := inShort[r]; has {
		return words
	}
	return string(r)
}

// IsProof reports whether an object can go for this reason in its own right, which collateral does not.
func (r Reason) IsProof() bool { return inShort[r] != "" }
