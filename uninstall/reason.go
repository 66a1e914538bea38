package uninstall

import "github.com/helm-tidy/helm-tidy/internal/plan"

// Reason is the proof, guard or obstacle behind an outcome. docs/safety.md explains each.
// A value never changes, but later versions may add more.
type Reason string

// The proofs: why an object is Planned or Removed.
const (
	ReasonManifest   = Reason(plan.ReasonManifest)
	ReasonHook       = Reason(plan.ReasonHook)
	ReasonDescendant = Reason(plan.ReasonDescendant)
	ReasonDangling   = Reason(plan.ReasonDangling)
	ReasonTracked    = Reason(plan.ReasonTracked)
	ReasonClaim      = Reason(plan.ReasonClaim)
	ReasonRequested  = Reason(plan.ReasonRequested)
	ReasonFinished   = Reason(plan.ReasonFinished)
	ReasonForeground = Reason(plan.ReasonForeground)
	ReasonCollateral = Reason(plan.ReasonCollateral)
	ReasonLease      = Reason(plan.ReasonLease)
	ReasonGenerated  = Reason(plan.ReasonGenerated)
	ReasonAbandoned  = Reason(plan.ReasonAbandoned)
)

// The guards: why an object is Kept. ReasonCollateral, ReasonGenerated and ReasonAbandoned are too, without their flags.
const (
	ReasonKeepPolicy    = Reason(plan.ReasonKeepPolicy)
	ReasonOtherRelease  = Reason(plan.ReasonOtherRelease)
	ReasonOtherDeployer = Reason(plan.ReasonOtherDeployer)
	ReasonLiveOwner     = Reason(plan.ReasonLiveOwner)
	ReasonInUse         = Reason(plan.ReasonInUse)
	ReasonData          = Reason(plan.ReasonData)
	ReasonShared        = Reason(plan.ReasonShared)
	ReasonOrphaned      = Reason(plan.ReasonOrphaned)
	ReasonTooYoung      = Reason(plan.ReasonTooYoung)
	ReasonWouldRerun    = Reason(plan.ReasonWouldRerun)
	ReasonUnproven      = Reason(plan.ReasonUnproven)
	ReasonReleased      = Reason(plan.ReasonReleased)
	ReasonUntrusted     = Reason(plan.ReasonUntrusted)
	ReasonDeferred      = Reason(plan.ReasonDeferred)
)

// The obstacles: why an object is Remaining. ReasonCollateral can be one too.
const (
	ReasonFinalizer       = Reason(plan.ReasonFinalizer)
	ReasonTerminating     = Reason(plan.ReasonTerminating)
	ReasonNodeUnreachable = Reason(plan.ReasonNodeUnreachable)
	ReasonNoCollector     = Reason(plan.ReasonNoCollector)
	ReasonDeleteRefused   = Reason(plan.ReasonDeleteRefused)
	ReasonRecreated       = Reason(plan.ReasonRecreated)
	ReasonDeadBackend     = Reason(plan.ReasonDeadBackend)
	ReasonWaiting         = Reason(plan.ReasonWaiting)
)
