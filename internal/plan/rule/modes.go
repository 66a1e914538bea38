package rule

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// This file has every list of rules. Besides the guards listed here, LiveOwner and InUse apply in every mode. The planner
// asks those two last, because their answers depend on what else goes.

// Uninstall is `helm tidy uninstall` of a release that is installed, or whose uninstall is unfinished.
var Uninstall = &Mode{
	Name: "Uninstall", Doc: "`uninstall` of a release that is installed, or whose uninstall is unfinished.", Evidence: facts.Record,
	Proofs: []Proof{
		KeptCRD, DeletePolicy, ReplacedHook, Hook, Manifest, EarlierManifest, Unlisted, Recreated, Descendant, EndpointsOfListedService, Dangling.only(hasLead),
		PrunedHook, Tracked, Claim, CRDFolder, OwnNamespace, DeadWebhook, Lease, Generated,
	},
	Guards: releaseGuards, MarksBy: releaseGuards, Exemptions: releaseExemptions, Mentions: releaseMentions(releaseGuards), Needs: releaseNeeds,
}

// KeptHistory has no proof by the latest manifest but for the data that was kept, because the other names have been free since.
var KeptHistory = &Mode{
	Name: "KeptHistory", Doc: "`uninstall` of a release that was uninstalled with `--keep-history`.", Evidence: facts.Record,
	Proofs: []Proof{
		KeptCRD, Hook, EarlierManifest, Unlisted, KeptData, Descendant, Dangling.only(hasLead), PrunedHook, Claim.only(olderThanUninstall),
		CRDFolder, OwnNamespace, DeadWebhook, Lease, Generated.only(olderThanUninstall), Marked, OutlivedUninstall,
	},
	Guards: releaseGuards, MarksBy: releaseGuards, Exemptions: releaseExemptions, Mentions: releaseMentions(releaseGuards), Needs: releaseNeeds,
}

// The exceptions are for what plain Helm deletes too: its latest manifest, and hooks by their delete policy.
var releaseGuards = []Guard{
	Untrusted,
	OtherRelease,
	UnreadRecords,
	KeepPolicy.unless(facts.ByDeletePolicy | facts.LiftsKeepPolicy),
	ChartKeepsCRD,
	OtherDeployer.unless(facts.InManifest),
	Orphaned,
	optIn(Data, Shared),
	Shared,
	Data,
	TakesData,
	ownerOfKept(
		Untrusted.unless(facts.InManifest), OtherRelease, KeepPolicy, OtherDeployer.unless(facts.InManifest), Shared.unless(facts.InManifest), Data,
	).unless(facts.InManifest | facts.OwnerGoes),
	OwnsUnread,
}

// Finish is all that the watcher may delete. It has no proof for a manifest's object that nobody has deleted, and none by
// tracking labels, because no record shows whether --cascade was orphan.
//
// The watcher gives no flag, so optIn keeps what is Generated, and DeadWebhook never holds. Data lets go only in a Namespace
// with the label helm-tidy/delete-data, on the terms of docs/watcher.md.
var Finish = &Mode{
	Name: "Finish", Doc: "The watcher, after another program's uninstall.", Evidence: facts.Record,
	Doubts: FinishDoubts,
	Proofs: append([]Proof{Descendant, EndpointsOfListedService, Dangling.only(hasLead), Recreated}, allOnly(thereWhenUninstallEnded,
		KeptCRD, Hook, DeleteHook, Manifest.only(terminating), EarlierManifest, Unlisted, KeptData, Foreground.only(hasLead), PrunedHook, Claim,
		CRDFolder, OwnNamespace, DeadWebhook, Lease, Generated,
	)...),
	Guards: finishGuards, MarksBy: releaseGuards, Exemptions: releaseExemptions, Mentions: releaseMentions(finishGuards), Needs: releaseNeeds,
}

// FinishDoubts need far fewer listings than the rest of Finish, so the watcher also asks them alone, before its grace begins.
var FinishDoubts = []DoubtRule{RecordElsewhere, DeploymentAsks, NotUninstalled, NoSuccessorYet}

var finishGuards = []Guard{
	Untrusted.sparing(kube.IsContainer), // trust would not let one go
	OtherRelease,
	UnreadRecords,
	KeepPolicy.unless(facts.LiftsKeepPolicy),
	ChartKeepsCRD,
	OtherDeployer.unless(facts.InManifest),
	Orphaned,
	optIn(Data, Shared),
	Container,
	Shared,
	Data,
	ownerOfKept(
		Untrusted.unless(facts.InManifest), OtherRelease, KeepPolicy, OtherDeployer.unless(facts.InManifest), Container.unless(facts.InManifest), Data,
	).unless(facts.InManifest | facts.OwnerGoes),
	OwnsUnread,
}

// SweepRelease takes the release down in an uninstall's order under --delete-abandoned, because it may still be running.
var SweepRelease = &Mode{
	Name: "SweepRelease", Doc: "`sweep NAME`, `scan NAME`, and `uninstall` of a release that has no record.", Evidence: facts.Name,
	Proofs: slices.Concat([]Proof{Descendant}, allOnly(plannedAtStart,
		Marked, Dangling.only(hasLead), Foreground.only(hasLead), Finished.only(hasLead), LeftHook, LeftClaim, EndedOrphan, RunningOrphan, Abandoned,
	), []Proof{TerminatingNamespace, ClaimOfAbandonedSet}),
	Guards: sweepReleaseGuards, MarksBy: sweepReleaseGuards, Exemptions: []Condition{alreadyDeleted},
	Mentions: []Mention{VoidMark, ClaimOfKeptSet, ReleasedVolume, lookAlike},
	Needs:    releaseNeeds, OrderedBy: optin.Abandoned | optin.CRDs,
}

var sweepReleaseGuards = []Guard{
	KeepPolicy.unless(facts.LiftsKeepPolicy),
	ChartKeepsCRD,
	OtherRelease,
	UnreadRecords,
	Orphaned,
	WouldRerun,
	OtherDeployer,
	Container.unless(facts.ByFlag),
	optIn(Data, Shared),
	Shared.only(facts.Marked),
	MayHoldData.unless(facts.Listed),
	Data,
	TooYoung,
	ownerOfKept(KeepPolicy, OtherRelease, OtherDeployer, Container, MayHoldData).unless(facts.OwedByCollector),
	OwnsUnread.unless(facts.OwedByCollector),
	Deferred,
}

// Prune takes what a release has shed, and so has no proof by what it lists now.
var Prune = &Mode{
	Name: "Prune", Doc: "`prune`.", Evidence: facts.Record,
	Proofs: allOnly(notListedNow,
		Descendant, EarlierManifest, Unlisted, Hook.only(ranForEarlierRevision), PrunedHook.only(ranForEarlierRevision), SpareClaim,
	),
	Guards: []Guard{
		Current,
		OtherRelease,
		UnreadRecords,
		KeepPolicy,
		OtherDeployer,
		Orphaned,
		Container,
		Borrowed.unless(facts.OwnerGoes),
		Data,
		TooYoung.unless(facts.OwnerGoes),
		ownerOfKept(Current, OtherRelease, KeepPolicy, OtherDeployer, Container, Data).unless(facts.OwnerGoes),
		OwnsUnread,
	},
	Exemptions: releaseExemptions, Mentions: []Mention{ClaimOfShedSet, ReleasedVolume}, Needs: releaseNeeds,
}

// SweepAll removes what the garbage collector owes, whoever made it, and finished Jobs if asked.
var SweepAll = &Mode{
	Name: "SweepAll", Doc: "`sweep` and `scan` with no name.", Evidence: facts.Nothing,
	Proofs: append([]Proof{Descendant}, allOnly(plannedAtStart, Dangling, Foreground, Finished)...),
	Guards: []Guard{
		KeepPolicy,
		InstalledRelease,
		WouldRerun,
		OtherDeployer,
		Container,
		MayHoldData,
		TooYoung,
		ownerOfKept(KeepPolicy, InstalledRelease, OtherDeployer, Container, MayHoldData).unless(facts.OwedByCollector),
		OwnsUnread.unless(facts.OwedByCollector),
		Deferred,
	},
	Exemptions: []Condition{alreadyDeleted},
	Mentions: []Mention{
		UnknownOwner.asking(LiveOwner),
		Litter.asking(OtherRelease.unless(facts.Marked).only(facts.RestsOnRecords), KeepPolicy.unless(facts.LiftsKeepPolicy), Container.unless(facts.Marked), Data),
		VoidMark,
		UnclaimedVolume.asking(KeepPolicy, OtherDeployer),
	},
}

var (
	releaseExemptions = []Condition{alreadyDeleted, goesWithOwner}
	releaseNeeds      = []Need{FinalizerNeedsItsController, UnknownKindNeedsItsOperator, PodNeedsItsDriver, ClaimNeedsItsProvisioner, LeftoverNeedsPodsGone}
	lookAlike         = LookAlike.asking(OtherRelease, KeepPolicy, OtherDeployer, LiveOwner)
)

func releaseMentions(guards []Guard) []Mention {
	return []Mention{
		ClaimOfKeptSet, DeadBackend.asking(append(slices.Clip(guards), LiveOwner)...), ReleasedVolume, VoidMark, MayBeGenerated, lookAlike,
		Stray.asking(OtherRelease, KeepPolicy, OtherDeployer),
	}
}

// ManagedDoubts say that a deployer would install the release again. A choice of releases skips one that has any.
var ManagedDoubts = []DoubtRule{DeploymentAsks, MarkedByDeployer}

// LeftToCollector keep tidy from deleting, in the collector's place, a dependent of what --allow-collateral gives up.
var LeftToCollector = []Guard{OtherRelease, KeepPolicy, OtherDeployer}

// AgainstReplacing keep a delete hook from replacing an object that has its name.
var AgainstReplacing = []Guard{OtherRelease}

// AgainstHints keep a report from offering the kubectl command that deletes a kept object. If the object is kept as data,
// that command asks for the data.
func AgainstHints(asksForData bool) []Guard {
	owned := []Guard{OtherRelease, KeepPolicy, OtherDeployer.unless(facts.InManifest), Container.unless(facts.InManifest)}
	if !asksForData {
		owned = append(owned, Data)
	}
	return []Guard{InUse, MayBeAnothers, HoldsOthers, UnprovenData, LiveOwner, ownerOfKept(owned...), OwnsUnread}
}
