package plan

import (
	"cmp"
	"slices"
	"strings"
)

// ownsGuarded keeps an object if deleting it would make the collector take something, at any depth, that one of these
// guards keeps. An example is a hook that owns a database's claims.
func ownsGuarded(guards ...guard) guard {
	return func(v view, o *Object, _ Proof) (Objection, bool) {
		for _, dependent := range v.takenWith(o) {
			if objection, guarded := keepsDependent(v, dependent, guards); guarded {
				return ownerOf(dependent, objection), true
			}
		}
		return Objection{}, false
	}
}

// ownerOf turns the objection to deleting a dependent into one to deleting its owner.
func ownerOf(dependent *Object, objection Objection) Objection {
	return Objection{Reason: objection.Reason, Detail: "owns " + dependent.String() + ", which " + objection.Detail, Flag: objection.Flag}
}

// keepsDependent asks the guards about a dependent by the proof that it has in its own right, if it has one.
func keepsDependent(v view, dependent *Object, guards []guard) (Objection, bool) {
	if proof, listed := manifest(v, dependent); listed && proof == ProofManifest {
		return firstObjection(v, dependent, proof, otherRelease, keepPolicy, data)
	}
	if proof, isHook := hook(v, dependent); isHook {
		return firstObjection(v, dependent, proof, guards...)
	}
	return firstObjection(v, dependent, ProofDescendant, guards...)
}

// ownsUnread keeps an object that could own a claim, a Secret or a ConfigMap which cannot be seen, or anything of a
// built-in kind whose listing has failed. CRDs and Namespaces are left to the guard on their contents.
func ownsUnread(v view, o *Object, proof Proof) (Objection, bool) {
	if proof.helmDeletes() || proof == ProofDescendant || IsContainer(o.Kind) || v.shields(o) {
		return Objection{}, false
	}
	unread := slices.DeleteFunc(v.failedKinds(o.Namespace), Custom)
	if !proof.owedByCollector() || !slices.Contains(CommonLeftovers, o.Kind) { // those must go for a user who may list little more than pods
		unread = append(unread, unreadDataKinds(v, o, proof)...)
	}
	if len(unread) == 0 {
		return Objection{}, false
	}
	return Objection{Reason: ReasonData, Detail: "may own data: " + couldNotList(v, unread, o.Namespace)}, true
}

// unreadDataKinds returns the kinds that could hide data which the object owns.
func unreadDataKinds(v view, o *Object, proof Proof) (unread []Kind) {
	claims, listed := v.claimsWithinReachOf(o)
	if !listed {
		return []Kind{Claim}
	}
	for _, claim := range claims {
		unread = append(unread, v.unreadOwnerKinds(claim)...)
	}
	if proof == ProofFinished || proof == ProofForeground { // a sweep is not given the right to list the rest
		return slices.DeleteFunc(unread, Custom)
	}
	if o.Namespace == "" {
		return unread
	}
	for _, kind := range []Kind{Secret, ConfigMap} {
		if v.ask(Scope{Kind: kind, Namespace: o.Namespace}); !v.complete(o.Namespace, kind) {
			unread = append(unread, kind)
		}
	}
	return unread
}

// couldNotList names the first of the kinds. The empty namespace is all.
func couldNotList(v view, kinds []Kind, namespace string) string {
	first := slices.MinFunc(kinds, func(a, b Kind) int { return strings.Compare(a.String(), b.String()) })
	return v.typeOf(first).Resource + " could not be listed in " + cmp.Or(namespace, "all namespaces")
}
