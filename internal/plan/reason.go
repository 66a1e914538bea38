package plan

import "k8s.io/apimachinery/pkg/types"

// Reason says why an object goes, is kept or remains. Scripts read it, so a value never changes.
type Reason string

// Proofs: why an object may be deleted.
const (
	ReasonManifest   Reason = "manifest"
	ReasonHook       Reason = "hook"
	ReasonDescendant Reason = "descendant"
	ReasonDangling   Reason = "dangling"
	ReasonTracked    Reason = "tracked"
	ReasonClaim      Reason = "claim"
	ReasonRequested  Reason = "requested"
	ReasonFinished   Reason = "finished"
	ReasonForeground Reason = "foreground"
	ReasonCollateral Reason = "collateral"
	ReasonLease      Reason = "lease"
	ReasonGenerated  Reason = "generated"
	ReasonAbandoned  Reason = "abandoned"
)

// Guards: why an object is kept.
const (
	ReasonKeepPolicy    Reason = "keep-policy"
	ReasonOtherRelease  Reason = "other-release"
	ReasonOtherDeployer Reason = "other-deployer"
	ReasonLiveOwner     Reason = "live-owner"
	ReasonInUse         Reason = "in-use"
	ReasonData          Reason = "data"
	ReasonShared        Reason = "shared"
	ReasonOrphaned      Reason = "orphaned"
	ReasonTooYoung      Reason = "too-young"
	ReasonWouldRerun    Reason = "would-rerun"
	ReasonUnproven      Reason = "unproven"
	ReasonReleased      Reason = "released"
	ReasonUntrusted     Reason = "untrusted"
	ReasonDeferred      Reason = "deferred"
)

// Obstacles: why an object that should go remains.
const (
	ReasonFinalizer       Reason = "finalizer"
	ReasonTerminating     Reason = "terminating"
	ReasonNodeUnreachable Reason = "node-unreachable"
	ReasonNoCollector     Reason = "no-collector"
	ReasonDeleteRefused   Reason = "delete-refused"
	ReasonRecreated       Reason = "recreated"
	ReasonDeadBackend     Reason = "dead-backend"
	ReasonWaiting         Reason = "waiting"
)

// Objection is a guard's answer.
type Objection struct {
	Reason Reason
	Detail string
	Flag   string // the flag that overrides it, if one does; or two, with a space between
	Cure   Cure

	// marked is true if someone has put on the object itself that it must stay, or that it is theirs.
	marked bool
	// blocks is true if the object ought to go, so that the result is not clean while it stays.
	blocks bool
	// user is the live object that uses it, if that is the objection.
	user *Object
	// note is a fact that the guard has seen and that will not be visible later, spelt as a UID so that the journal can hold it.
	note types.UID
}
