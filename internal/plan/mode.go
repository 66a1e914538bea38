package plan

import (
	"slices"
	"time"
)

// Mode is the rules of one kind of run. This file lists them all, and no rule asks which mode it is in.
//
// An object goes if one of the proofs holds for it or for an owner of it, and no guard objects. The
// first proof that holds and the first guard that objects give the reason. Every mode also has the
// guards liveOwner and inUse, which settle applies because their answers depend on the outcome for other objects.
type Mode struct {
	// doubts are reasons not to touch the release at all. While one holds, no proof does.
	doubts []doubtRule
	proofs []proofRule
	guards []guard
	// exemptions name the objects that no guard can save.
	exemptions []exemption
	// ignoredOwners name the live owners that no longer keep their dependents.
	ignoredOwners []exemption
	// mentions add to the report what has no proof. They delete nothing.
	mentions []mention
	// stage orders the deletes, and needs hold some of them back until other objects have gone.
	stage func(view, *Verdict) Stage
	needs []needRule
}

type (
	// A proofRule says why an object may be deleted.
	proofRule func(view, *Object) (Proof, bool)
	// A guard says why an object that has this proof must stay all the same.
	guard     func(view, *Object, Proof) (Objection, bool)
	exemption func(view, *Object) bool
	mention   func(view, *Object) (Verdict, bool)
	doubtRule func(view) *Doubt
)

// Uninstall removes a release that is installed, or whose uninstall is unfinished.
var Uninstall = &Mode{
	proofs: []proofRule{
		inProgress, keptCRD, hookPolicy, hook, manifest, recreated, descendant, endpointsOfListedService, withLead(dangling),
		prunedHook, tracked, claim, requested, lease, generated,
	},
	guards:     releaseGuards,
	exemptions: []exemption{alreadyDeleted, goesWithOwner},
	mentions:   releaseMentions,
	stage:      uninstallStage,
	needs:      releaseNeeds,
}

// KeptHistory removes what is left of a release that was uninstalled with --keep-history. Its
// latest manifest proves only the data that was kept, because the other names have been free since.
var KeptHistory = &Mode{
	proofs: []proofRule{
		inProgress, keptCRD, hook, earlierManifest, keptData, descendant, withLead(dangling), prunedHook, olderThanUninstall(claim),
		requested, lease, olderThanUninstall(generated),
	},
	guards:     releaseGuards,
	exemptions: []exemption{alreadyDeleted, goesWithOwner},
	mentions:   releaseMentions,
	stage:      uninstallStage,
	needs:      releaseNeeds,
}

// Finish removes what an uninstall by another program has left. It has no proof for a manifest's object that
// nobody has deleted, and none by tracking labels, because no record shows whether --cascade was orphan.
var Finish = &Mode{
	doubts: finishDoubts,
	proofs: []proofRule{
		inProgress, descendant, endpointsOfListedService, withLead(dangling), recreated,
		leftByUninstall(keptCRD, hook, deleteHook, terminatingManifest, earlierManifest, keptData, withLead(foreground), prunedHook, claim, requested, lease, generated),
	},
	guards: []guard{
		untrusted, otherRelease, unreadRecords, except(keepPolicy, ProofKeptCRD), keepsCRD, except(otherDeployer, ProofManifest), orphaned, optIn,
		container, shared, data,
		except(ownsGuarded(untrusted, otherRelease, keepPolicy, otherDeployer, container, data), ProofManifest, ProofDescendant), ownsUnread,
	},
	exemptions: []exemption{alreadyDeleted, goesWithOwner},
	mentions:   releaseMentions,
	stage:      uninstallStage,
	needs:      releaseNeeds,
}

// AwaitFinish plans nothing. It tells whether Finish would have doubts, from far fewer listings.
var AwaitFinish = &Mode{doubts: finishDoubts, stage: oneStage}

// FindManager plans nothing either. Its doubt is that a deployer manages the release.
var FindManager = &Mode{doubts: []doubtRule{stillAskedFor, markedByDeployer}, stage: oneStage}

var (
	finishDoubts = []doubtRule{installedElsewhere, stillAskedFor, notUninstalled, awaitsSuccessor}

	releaseMentions = []mention{deadBackend, releasedVolume, unprovenGenerated, lookAlike}
	releaseNeeds    = []needRule{finalizerNeedsItsController, unknownKindNeedsItsOperator, podNeedsItsDriver, claimNeedsItsProvisioner, leftoverNeedsPodsGone}
)

// The exceptions are for what plain Helm deletes too: its latest manifest, and hooks by their delete policy.
var releaseGuards = []guard{
	untrusted,
	otherRelease,
	unreadRecords,
	except(keepPolicy, ProofHookPolicy, ProofKeptCRD),
	keepsCRD,
	except(otherDeployer, ProofManifest),
	orphaned,
	optIn,
	shared,
	data,
	takesData,
	except(ownsGuarded(untrusted, otherRelease, keepPolicy, otherDeployer, shared, data), ProofManifest, ProofDescendant),
	ownsUnread,
}

// SweepRelease removes the leftovers of a release that has no record.
var SweepRelease = &Mode{
	proofs: []proofRule{
		inProgress, descendant,
		untilClosed(withLead(dangling)), untilClosed(withLead(foreground)), untilClosed(withLead(finished)), untilClosed(labelled),
		terminatingNamespace, untilClosed(abandoned),
	},
	guards: []guard{
		keepPolicy, otherRelease, unreadRecords, orphaned, wouldRerun, otherDeployer, except(container, ProofRequested), optIn,
		except(mayHoldData, ProofAbandoned), data, tooYoung,
		except(ownsGuarded(keepPolicy, otherRelease, otherDeployer, container, mayHoldData), owedByCollector...),
		except(ownsUnread, owedByCollector...), deferred,
	},
	exemptions:    []exemption{alreadyDeleted},
	ignoredOwners: []exemption{stuckInForeground},
	mentions:      []mention{lookAlike},
	stage:         oneStage,
}

// SweepAbandoned is SweepRelease with --delete-abandoned. The release may still be running, so it is
// taken down in the order that an uninstall would use.
var SweepAbandoned = &Mode{
	proofs:        append(slices.Clone(SweepRelease.proofs), claimOfAbandonedSet),
	guards:        SweepRelease.guards,
	exemptions:    SweepRelease.exemptions,
	ignoredOwners: SweepRelease.ignoredOwners,
	mentions:      []mention{releasedVolume, lookAlike},
	stage:         uninstallStage,
	needs:         releaseNeeds,
}

// SweepAll removes what the garbage collector owes, whoever made it, and finished Jobs if asked.
var SweepAll = &Mode{
	proofs: []proofRule{inProgress, descendant, untilClosed(dangling), untilClosed(foreground), untilClosed(finished)},
	guards: []guard{
		keepPolicy, installedRelease, wouldRerun, otherDeployer, container, mayHoldData, tooYoung,
		except(ownsGuarded(keepPolicy, installedRelease, otherDeployer, container, mayHoldData), owedByCollector...),
		except(ownsUnread, owedByCollector...), deferred,
	},
	exemptions:    []exemption{alreadyDeleted},
	ignoredOwners: []exemption{stuckInForeground},
	mentions:      []mention{unknownOwner},
	stage:         oneStage,
}

// ScanAll is SweepAll for a scan, which also lists the objects of releases that have no record.
var ScanAll = &Mode{
	proofs:        SweepAll.proofs,
	guards:        SweepAll.guards,
	exemptions:    SweepAll.exemptions,
	ignoredOwners: SweepAll.ignoredOwners,
	mentions:      []mention{unknownOwner, abandonedByAnyRelease},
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

// olderThanUninstall limits a proof, on kept history, to the objects from before the uninstall. A newer
// claim, for example, was made by somebody else's StatefulSet.
func olderThanUninstall(rule proofRule) proofRule {
	return func(v view, o *Object) (Proof, bool) {
		if v.release().uninstallBeganBefore(o) {
			return NoProof, false
		}
		return rule(v, o)
	}
}

// clockSlack is how far the watcher's reading of the API server's clock may lag.
const clockSlack = 2 * time.Second

// leftByUninstall limits proofs to the objects that were there when the uninstall ended. A newer one is
// somebody else's, such as the hook of a reinstall whose record the watcher has yet to see.
func leftByUninstall(rules ...proofRule) proofRule {
	return func(v view, o *Object) (Proof, bool) {
		if o.Created.After(v.release().UninstallEnded.Add(clockSlack)) {
			return NoProof, false
		}
		return firstProof(v, o, rules)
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
