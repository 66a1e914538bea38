// Code generated from internal/reason by `scripts/test ./internal/plan/rule -update`. DO NOT EDIT.

package uninstall

import "github.com/helm-tidy/helm-tidy/internal/reason"

// Reason is the proof, guard or obstacle behind an outcome. docs/rules.md explains each.
// A value never changes, but later versions may add more.
type Reason = reason.Reason

// The proofs: why an object may be deleted.
const (
	ReasonManifest   = reason.Manifest
	ReasonHook       = reason.Hook
	ReasonDescendant = reason.Descendant
	ReasonDangling   = reason.Dangling
	ReasonTracked    = reason.Tracked
	ReasonClaim      = reason.Claim
	ReasonRequested  = reason.Requested
	ReasonFinished   = reason.Finished
	ReasonForeground = reason.Foreground
	ReasonCollateral = reason.Collateral
	ReasonLease      = reason.Lease
	ReasonGenerated  = reason.Generated
	ReasonAbandoned  = reason.Abandoned
)

// The guards: why an object is kept. An object that lacks the flag for its proof is kept under that proof's reason.
const (
	ReasonKeepPolicy    = reason.KeepPolicy
	ReasonOtherRelease  = reason.OtherRelease
	ReasonOtherDeployer = reason.OtherDeployer
	ReasonLiveOwner     = reason.LiveOwner
	ReasonInUse         = reason.InUse
	ReasonData          = reason.Data
	ReasonShared        = reason.Shared
	ReasonOrphaned      = reason.Orphaned
	ReasonTooYoung      = reason.TooYoung
	ReasonWouldRerun    = reason.WouldRerun
	ReasonUnproven      = reason.Unproven
	ReasonReleased      = reason.Released
	ReasonUntrusted     = reason.Untrusted
	ReasonDeferred      = reason.Deferred
)

// The obstacles: why an object that should go remains. A guard's reason can be one too, if it came to hold during the run.
const (
	ReasonFinalizer       = reason.Finalizer
	ReasonTerminating     = reason.Terminating
	ReasonNodeUnreachable = reason.NodeUnreachable
	ReasonNoCollector     = reason.NoCollector
	ReasonDeleteRefused   = reason.DeleteRefused
	ReasonRecreated       = reason.Recreated
	ReasonDeadBackend     = reason.DeadBackend
	ReasonWaiting         = reason.Waiting
)
