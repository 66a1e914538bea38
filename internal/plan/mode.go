package plan

import "slices"

// Mode is the rules of one kind of run. This file lists them all, and no rule asks which mode it is in.
//
// An object goes if one of the proofs holds for it or for an owner of it, and no guard objects. The
// first proof that holds and the first guard that objects give the reason. Every mode also has the
// guard liveOwner, which settle applies because its answer depends on the outcome for other objects.
type Mode struct {
	proofs []proofRule
	guards []guard
	// exemptions name the objects that no guard can save.
	exemptions []exemption
	// ignoredOwners name the live owners that no longer keep their dependents.
	ignoredOwners []exemption
	// mentions add to the report what has no proof. They delete nothing.
	mentions []mention
	// stage orders the deletes.
	stage func(view, *Verdict) Stage
}

type (
	// A proofRule says why an object may be deleted.
	proofRule func(view, *Object) (Proof, bool)
	// A guard says why an object that has this proof must stay all the same.
	guard     func(view, *Object, Proof) (Objection, bool)
	exemption func(view, *Object) bool
	mention   func(view, *Object) (Verdict, bool)
)

// Uninstall removes a release that is installed, or whose uninstall is unfinished.
var Uninstall = &Mode{
	proofs: []proofRule{
		inProgress, hookPolicy, hook, manifest, recreated, descendant, endpointsOfListedService, withLead(dangling), tracked, claim, requested,
	},
	guards:     releaseGuards,
	exemptions: []exemption{alreadyDeleted, goesWithOwner},
	mentions:   []mention{deadBackend, lookAlike},
	stage:      uninstallStage,
}

// KeptHistory removes what is left of a release that was uninstalled with --keep-history. Its
// manifest proves nothing, because those names have been free since.
var KeptHistory = &Mode{
	proofs:     []proofRule{inProgress, hook, descendant, withLead(dangling), claimOlderThanUninstall, requested},
	guards:     releaseGuards,
	exemptions: []exemption{alreadyDeleted, goesWithOwner},
	mentions:   []mention{deadBackend, lookAlike},
	stage:      uninstallStage,
}

// The exceptions are for what plain Helm deletes too: its latest manifest, and hooks by their delete policy.
var releaseGuards = []guard{
	otherRelease,
	unreadRecords,
	except(keepPolicy, ProofHookPolicy),
	except(otherDeployer, ProofManifest),
	orphaned,
	shared,
	except(data, ProofManifest, ProofHookPolicy),
	inUse,
	except(ownsGuarded(otherRelease, keepPolicy, otherDeployer, shared, data), ProofManifest, ProofDescendant),
}

// SweepRelease removes the leftovers of a release that has no record.
var SweepRelease = &Mode{
	proofs: []proofRule{
		inProgress, descendant,
		untilClosed(withLead(dangling)), untilClosed(withLead(foreground)), untilClosed(withLead(finished)), untilClosed(labelled),
	},
	guards: []guard{
		keepPolicy, otherRelease, unreadRecords, orphaned, wouldRerun, otherDeployer, container, mayHoldData, inUse, tooYoung,
		except(ownsGuarded(keepPolicy, otherRelease, otherDeployer, container, mayHoldData), owedByCollector...),
	},
	exemptions:    []exemption{alreadyDeleted},
	ignoredOwners: []exemption{stuckInForeground},
	mentions:      []mention{lookAlike},
	stage:         oneStage,
}

// SweepAll removes what the garbage collector owes, whoever made it, and finished Jobs if asked.
var SweepAll = &Mode{
	proofs: []proofRule{inProgress, descendant, untilClosed(dangling), untilClosed(foreground), untilClosed(finished)},
	guards: []guard{
		keepPolicy, installedRelease, wouldRerun, trackedByInstanceLabel, otherDeployer, container, mayHoldData, inUse, tooYoung,
		except(ownsGuarded(keepPolicy, installedRelease, otherDeployer, container, mayHoldData), owedByCollector...),
	},
	exemptions:    []exemption{alreadyDeleted},
	ignoredOwners: []exemption{stuckInForeground},
	mentions:      []mention{unknownOwner},
	stage:         oneStage,
}

// A working collector would delete these by itself, so deleting them gives it nothing new to take.
var owedByCollector = []Proof{ProofDescendant, ProofDangling, ProofForeground}

// except turns a guard off for the objects that have one of these proofs.
func except(rule guard, proofs ...Proof) guard {
	return func(v view, o *Object, proof Proof) (Objection, bool) {
		if slices.Contains(proofs, proof) {
			return Objection{}, false
		}
		return rule(v, o, proof)
	}
}

// untilClosed limits a proof, once a sweep has begun to delete, to the objects that it had planned by
// then. That makes --max-deletes hold, and lets a sweep of a busy cluster end.
func untilClosed(rule proofRule) proofRule {
	return func(v view, o *Object) (Proof, bool) {
		if v.options().Closed && !v.traced(o.UID) {
			return NoProof, false
		}
		return rule(v, o)
	}
}
