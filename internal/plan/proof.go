package plan

import "slices"

// Proof is why an object may be deleted. It is finer than the Reason that reports show.
type Proof int

// The proofs. Each is explained at its rule, in a file proof_*.go.
const (
	NoProof Proof = iota
	ProofManifest
	ProofEarlierManifest
	ProofRecreated
	ProofHook
	ProofHookPolicy
	ProofDescendant
	ProofDangling
	ProofTracked
	ProofClaim
	ProofRequested
	ProofFinished
	ProofForeground
	ProofCollateral
	ProofLease
	ProofGenerated
	ProofAbandoned
	ProofKeptCRD
	ProofKeptData
)

var proofReasons = map[Proof]Reason{
	NoProof:       ReasonUnproven,
	ProofManifest: ReasonManifest, ProofEarlierManifest: ReasonManifest, ProofRecreated: ReasonManifest, ProofKeptData: ReasonManifest,
	ProofHook: ReasonHook, ProofHookPolicy: ReasonHook,
	ProofDescendant: ReasonDescendant, ProofDangling: ReasonDangling, ProofTracked: ReasonTracked,
	ProofClaim: ReasonClaim, ProofRequested: ReasonRequested, ProofFinished: ReasonFinished,
	ProofForeground: ReasonForeground, ProofCollateral: ReasonCollateral,
	ProofLease: ReasonLease, ProofGenerated: ReasonGenerated, ProofAbandoned: ReasonAbandoned, ProofKeptCRD: ReasonRequested,
}

// Reason returns the proof's name in a report.
func (p Proof) Reason() Reason { return proofReasons[p] }

// listed reports whether the proof is that the release's manifests or hooks name the object, or did.
func (p Proof) listed() bool {
	return p.Reason() == ReasonManifest || p == ProofAbandoned || p.Reason() == ReasonHook
}

// helmDeletes reports whether plain Helm deletes an object that has this proof.
func (p Proof) helmDeletes() bool { return p == ProofManifest || p == ProofHookPolicy }

// owedByCollector reports whether a working collector would take the object by itself.
func (p Proof) owedByCollector() bool { return slices.Contains(owedByCollector, p) }

// ignoresOwners reports whether the proof holds although the object has an owner that stays: a
// finished Job may belong to a GitRepo, and an object in foreground deletion is deleted already.
func (p Proof) ignoresOwners() bool { return p == ProofFinished || p == ProofForeground }

// followsOwner reports whether the proof is only that the object's owners go, or have gone.
func (p Proof) followsOwner() bool {
	return p == ProofDescendant || p == ProofDangling || p == ProofCollateral
}

// endsWithOwner reports whether the guards that are special to this proof stop mattering once the
// object's owner goes. A Job that its CronJob would run again is an ordinary dependent of that CronJob.
func (p Proof) endsWithOwner() bool { return p == ProofFinished }
