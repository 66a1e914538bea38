package uninstall

import "github.com/helm-tidy/helm-tidy/internal/plan"

// Reason is the proof, guard or obstacle behind an outcome. docs/safety.md explains each.
// A value never changes, but later versions may add more.
type Reason = plan.Reason

// The proofs: why an object is Planned or Removed.
const (
	ReasonManifest   = plan.ReasonManifest
	ReasonHook       = plan.ReasonHook
	ReasonDescendant = plan.ReasonDescendant
	ReasonDangling   = plan.ReasonDangling
	ReasonTracked    = plan.ReasonTracked
	ReasonClaim      = plan.ReasonClaim
	ReasonRequested  = plan.ReasonRequested
	ReasonFinished   = plan.ReasonFinished
	ReasonForeground = plan.ReasonForeground
	ReasonCollateral = plan.ReasonCollateral
	ReasonLease      = plan.ReasonLease
	ReasonGenerated  = plan.ReasonGenerated
	ReasonAbandoned  = plan.ReasonAbandoned
)

// The guards: why an object is Kept. ReasonCollateral, ReasonGenerated and ReasonAbandoned are too, without their flags.
const (
	ReasonKeepPolicy    = plan.ReasonKeepPolicy
	ReasonOtherRelease  = plan.ReasonOtherRelease
	ReasonOtherDeployer = plan.ReasonOtherDeployer
	ReasonLiveOwner     = plan.ReasonLiveOwner
	ReasonInUse         = plan.ReasonInUse
	ReasonData          = plan.ReasonData
	ReasonShared        = plan.ReasonShared
	ReasonOrphaned      = plan.ReasonOrphaned
	ReasonTooYoung      = plan.ReasonTooYoung
	ReasonWouldRerun    = plan.ReasonWouldRerun
	ReasonUnproven      = plan.ReasonUnproven
	ReasonReleased      = plan.ReasonReleased
	ReasonUntrusted     = plan.ReasonUntrusted
	ReasonDeferred      = plan.ReasonDeferred
)

// The obstacles: why an object is Remaining. ReasonCollateral can be one too.
const (
	ReasonFinalizer       = plan.ReasonFinalizer
	ReasonTerminating     = plan.ReasonTerminating
	ReasonNodeUnreachable = plan.ReasonNodeUnreachable
	ReasonNoCollector     = plan.ReasonNoCollector
	ReasonDeleteRefused   = plan.ReasonDeleteRefused
	ReasonRecreated       = plan.ReasonRecreated
	ReasonDeadBackend     = plan.ReasonDeadBackend
	ReasonWaiting         = plan.ReasonWaiting
)
