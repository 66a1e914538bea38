package facts

import (
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Proof is why an object may be deleted, as the guards and the planner see it. The zero value is no proof. The rules that
// give proofs are in the package rule.
type Proof struct {
	Reason reason.Reason
	Traits Trait
	// Needs are the flags without which the object is kept all the same.
	Needs optin.Flags
}

// Is reports whether the proof has any of the traits.
func (p Proof) Is(traits Trait) bool { return p.Traits&traits != 0 }

// Trait is something that is true of every object that has a proof. Several are joined with |.
type Trait uint32

const (
	// InManifest objects are in the latest manifest.
	InManifest Trait = 1 << iota
	// ByDeletePolicy objects are removed by the helm.sh/hook-delete-policy of a delete hook.
	ByDeletePolicy
	// Listed objects are named by the release's manifests or hooks, or once were, so --cascade applies to them.
	Listed
	// Hook objects were created as hooks.
	Hook
	// LeftOnPurpose objects are left by Helm by design, so a reinstall may rely on what they hold.
	LeftOnPurpose
	// ByFlag objects go because a --delete-* flag names them.
	ByFlag
	// LiftsKeepPolicy objects may go although they have the resource policy that their chart gave them.
	LiftsKeepPolicy
	// OwedByCollector objects would be deleted by a working garbage collector.
	OwedByCollector
	// FollowsOwner objects have no proof but that their owners go, or have gone.
	FollowsOwner
	// OwnerGoes objects have an owner that this very run removes.
	OwnerGoes
	// IgnoresOwners objects may go although an owner stays.
	IgnoresOwners
	// HasRun objects go because they have finished, and not because their release ends.
	HasRun
	// Routine objects are taken by a scheduled sweep, whose role may list neither Secrets nor ConfigMaps.
	Routine
	// RestsOnRecords objects bear no sign of whose they are, so only the other releases' records can show a second claim.
	RestsOnRecords
	// RestsOnLabels objects have lost their owner, perhaps on purpose, and are tied to the release by a label.
	RestsOnLabels
	// MadeBySet objects are the claims of a StatefulSet.
	MadeBySet
	// MadeAtRunTime objects were written by the release's pods, which would write them again.
	MadeAtRunTime
	// Reappeared objects were put back under a name that the uninstall had freed.
	Reappeared
	// Shed objects were in the release once, and are not in its latest manifest.
	Shed
	// Marked objects have the mark of an earlier uninstall, which has already worked out the flags that they need.
	Marked
	// BeyondReplicas objects are claims for which their StatefulSet, though it stays, has no pod.
	BeyondReplicas
	// MakesWay objects are deleted so that a due hook can be created under their name.
	MakesWay
	// Unproven objects have no proof. Only a person may delete one.
	Unproven

	// HelmDeletes objects are deleted by plain Helm too.
	HelmDeletes = InManifest | ByDeletePolicy
)
