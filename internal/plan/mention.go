package plan

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// ownerThatStays is liveOwner for an object that has no proof.
func ownerThatStays(v view, o *Object) (Objection, bool) {
	going := map[types.UID]Proof{}
	for _, owner := range o.Owners {
		if v.goes(owner.UID) {
			going[owner.UID] = NoProof
		}
	}
	return liveOwner(v, o, NoProof, going)
}

// deadBackend mentions a webhook configuration or APIService that will call a Service that is gone.
// That can break the whole cluster, so leaving one that calls nothing else is not a clean result.
func deadBackend(v view, o *Object) (Verdict, bool) {
	dead := deadBackends(v, o)
	if len(dead) == 0 {
		return Verdict{}, false
	}
	calls := fmt.Sprintf("calls %s, which goes with the release", dead[0].Qualified())
	objection, guarded := v.checkGuards(o, ProofRequested)
	if !guarded {
		objection, guarded = ownerThatStays(v, o)
	}
	switch {
	case guarded:
		objection.Detail += ", and " + calls
		return Verdict{Object: o, Objection: objection}, true
	case len(dead) < len(o.Backends):
		return Verdict{Object: o, Objection: Objection{Reason: ReasonShared, Detail: calls + ", and others that do not"}}, true
	}
	return Verdict{Object: o, Fate: Blocked, Objection: Objection{Reason: ReasonDeadBackend, Detail: calls, Flag: "--delete-webhooks"}}, true
}

// unknownOwner mentions an object that may be dangling, but whose owner could not be looked up.
func unknownOwner(v view, o *Object) (Verdict, bool) {
	if len(o.Owners) == 0 || v.options().Closed || slices.ContainsFunc(o.Owners, v.ownerExists) {
		return Verdict{}, false
	}
	objection, unknown := ownerThatStays(v, o)
	return Verdict{Object: o, Objection: objection}, unknown
}

// lookAlike mentions what looks like the release's, so that nothing of it is left out of the report.
func lookAlike(v view, o *Object) (Verdict, bool) {
	release := v.release()
	_, isHook := release.hookOf(o)
	listed := isHook || release.Lists(o.Ref)
	detail, resembles := resemblance(v, o)
	if !listed && !resembles {
		return Verdict{}, false
	}
	if objection, theirs := otherRelease(v, o, NoProof); theirs {
		return Verdict{Object: o, Objection: objection}, listed || v.listedByOther(o.Ref) == nil
	}
	objection, guarded := firstObjection(v, o, NoProof, keepPolicy, otherDeployer)
	if !guarded {
		objection, guarded = ownerThatStays(v, o)
	}
	if !guarded {
		objection, guarded = claimOfAnotherSet(v, o)
	}
	switch {
	case guarded:
		return Verdict{Object: o, Objection: objection}, true
	case release.Manifest[o.Ref].Latest && tookFreedName(v, o):
		detail = "was created by " + cmp.Or(Enumerate(o.Managers, 2), "someone") + " after the uninstall had freed its name"
	case lostItsAnnotations(v, o):
		detail = "lacks the Helm annotations that the release's other objects have"
	case listed && release.annotatedOn(o):
		detail = "outlived the release's uninstall"
	case listed && !writtenByHelm(v, o):
		detail = "has a name that the release lists, but was written by " + Enumerate(o.Managers, 2) + ", not by Helm"
	case len(release.SubchartCRDs[o.Ref]) > 0:
		detail = "is in a subchart's crds/, but was not created when the release was installed"
	case listed:
		detail = "has a name that the release lists, but nothing shows that the release made it"
	}
	return Verdict{Object: o, Objection: Objection{Reason: ReasonUnproven, Detail: detail}}, true
}

// claimOfAnotherSet keeps a claim that is in use from being listed as unproven, which comes with the command to delete it.
func claimOfAnotherSet(v view, o *Object) (Objection, bool) {
	if o.Kind == Claim {
		for _, set := range v.statefulSets(o.Namespace) {
			if set.names(o) && set.theirs {
				return Objection{Reason: ReasonOtherRelease, Detail: "is a claim of another release's " + set.ref.String()}, true
			} else if set.names(o) && set.live != nil && !v.goes(set.live.UID) {
				return Objection{Reason: ReasonInUse, Detail: "is a claim of " + set.ref.String() + ", which stays"}, true
			}
		}
	}
	return Objection{}, false
}

// resemblance is leadTo for the report alone, so it also takes evidence too weak to help delete anything.
func resemblance(v view, o *Object) (detail string, ok bool) {
	release := v.release()
	// A HelmRelease is named like its release, and is its cause rather than its leftover.
	deploys := slices.Contains(DeploymentKinds, o.Kind)
	if release.annotatedForOther(o) || isRecord(o) || EveryNamespaceHas(o) || deploys {
		return "", false
	}
	switch leadTo(v, o) {
	case firm:
		return "has the release's labels, but no proof that the release made it", true
	case byName:
		return "has an owner named after the release, but no proof that the release made it", true
	}
	if release.Written.Has(o.Ref) {
		return "may have been written by the release, as one of its Roles names it", true
	}
	if mayBeFromSubchart(v, o) {
		return "may be from a subchart's crds/, which Helm does not record", true
	}
	if o.Kind == Lease && len(o.Owners) == 0 && o.Spec != nil && o.Spec.Lock != nil && o.Spec.Lock.Holder != "" && heldByPodThatGoes(v, o) {
		return "is held by one of the release's pods, but is older than the release", true
	}
	instance := instanceOf(o)
	if o.Namespace == "" && o.Kind != Namespace && o.Kind != Node && instance == release.Name &&
		!slices.ContainsFunc(v.otherReleases(), func(other *Inventory) bool { return other.Name == instance }) {
		return "has the release's name in a label, but no proof that the release made it", true
	}
	if release.livesIn(o.Namespace) && len(o.Owners) == 0 && instance == "" && namedAfterRelease(v, o.Name, o.Namespace) {
		return "is named after the release, but nothing proves that the release made it", true
	}
	return "", false
}
