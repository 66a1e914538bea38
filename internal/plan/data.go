package plan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

// This file has the facts about data. The guards are in guard_data.go and guard_takes_data.go.

// deletesData reports whether the user has asked for data to go in the namespace.
func deletesData(v view, namespace string) bool {
	if !v.options().DataByLabel {
		return v.options().DeleteData
	}
	return labelAsksForData(v, namespace)
}

func labelAsksForData(v view, namespace string) bool {
	live := v.byName(Ref{Kind: Namespace, Name: namespace})
	return live != nil && live.Labels[track.DeleteData] == "true"
}

// LabelAsksForData reports whether data is kept in a Namespace that has the label helm-tidy/delete-data.
func (p *Plan) LabelAsksForData() bool {
	return slices.ContainsFunc(p.Verdicts, func(v *Verdict) bool { return v.Reason == ReasonData && labelAsksForData(p.planner, v.Namespace) })
}

// isBound tells whether the object is a claim or a volume that holds something.
func isBound(v view, o *Object) Fact {
	switch {
	case !isStorage(o.Kind):
		return No
	case !v.specKnown(o):
		return Unknown
	}
	return known(o.Spec.Storage != nil && o.Spec.Storage.Bound)
}

// isDisposable reports whether the chart has said that the object goes with its workload: it is the claim of a
// StatefulSet that has `whenDeleted: Delete`, a pod's ephemeral volume, or the volume of such a claim.
func isDisposable(v view, o *Object) bool {
	if o.Kind == Volume {
		return o.Spec != nil && o.Spec.Volume != nil && claimGoes(v, o.Spec.Volume.Claim.UID)
	}
	return len(o.Owners) > 0 && !slices.ContainsFunc(o.Owners, func(owner Owner) bool {
		ephemeral := owner.Kind == Pod && owner.Controller && strings.HasPrefix(o.Name, owner.Name+"-")
		return !ephemeral && !slices.ContainsFunc(v.statefulSets(o.Namespace), func(set statefulSet) bool {
			return set.Disposable && set.names(o) && owner.Kind == StatefulSet && owner.Name == set.ref.Name
		})
	})
}

func claimGoes(v view, uid types.UID) bool { return v.goes(uid) || (v.traced(uid) && v.seenToGo(uid)) }

// needsDeleteData reports whether the object is storage that may go only with --delete-data, whoever deletes it.
func needsDeleteData(v view, o *Object) bool {
	return isStorage(o.Kind) && !o.Deleting() && !deletesData(v, o.Namespace) && !v.options().OnTrial && isBound(v, o) != No && !isDisposable(v, o)
}

// claimUser is one of the release's workloads that has claims, with the Secrets that its pods read.
type claimUser struct {
	described
	set *ClaimSet
}

func (u claimUser) mounts(claim *Object) bool {
	return (u.set != nil && statefulSet{ClaimSet: *u.set, ref: u.Ref}.names(claim)) || u.points(claim.Ref, "") == pointsAt
}

// reads covers a volume and the environment, and leaves out pull secrets.
func (u claimUser) reads(secret *Object) bool {
	return slices.ContainsFunc(u.Pointers, func(pointer Pointer) bool {
		return pointer.Kind == Secret && pointer.Name == secret.Name && !pointer.UseOnly
	})
}

// claimUsers are those of one namespace.
type claimUsers struct {
	all []claimUser
	// partial is true if the release may have more, which could not be read.
	partial bool
}

// claimUsersIn takes them from the stored manifests and, because an operator may have made them, from the live objects.
func (p *planner) claimUsersIn(namespace string) claimUsers {
	if found, ok := p.claimUsers[namespace]; ok {
		return found
	}
	var found claimUsers
	add := func(d described, set *ClaimSet) {
		hasClaims := set != nil && len(set.Templates) > 0
		if d.home == namespace && (hasClaims || slices.ContainsFunc(d.Pointers, func(pointer Pointer) bool { return pointer.Kind == Claim })) {
			found.all = append(found.all, claimUser{d, set})
		}
	}
	for _, d := range p.stored() {
		add(d, p.Release.Manifest[d.Ref].Set)
	}
	var unstored []*Object
	for _, o := range p.inNamespace(namespace) {
		if listed := p.Release.Lists(o.Ref); (listed && !isWorkload(o.Kind)) || (!listed && p.isStrayOfRelease(o)) {
			unstored = append(unstored, o)
			found.partial = found.partial || (Custom(o.Kind) && !p.complete(namespace, workloadKinds...))
		}
	}
	consider := func(o *Object) bool {
		if !isWorkload(o.Kind) {
			return true
		}
		if p.specKnown(o) {
			add(o.described(), o.Set)
		} else {
			found.partial = true
		}
		return false // its pods are made from its template
	}
	p.walk(slices.DeleteFunc(unstored, func(o *Object) bool { return !consider(o) }), consider)
	p.claimUsers[namespace] = found
	return found
}

// isStrayOfRelease covers what no stored manifest shows: an abandoned object, and the workload of a pruned revision that
// the collector has yet to take.
func (p *planner) isStrayOfRelease(o *Object) bool {
	if len(o.Owners) == 0 {
		return p.Release.annotatedOn(o)
	}
	return isWorkload(o.Kind) && !slices.ContainsFunc(o.Owners, func(owner Owner) bool {
		return p.ownerExists(owner) || p.traced(owner.UID) || p.Release.Lists(Ref{Kind: owner.Kind, Namespace: o.Namespace, Name: owner.Name})
	}) && o.Kind != Pod && leadTo(p, o) != noLead
}

// opensData tells whether the release's pods have used the Secret together with one of the claims that count. It may
// then hold the only password to that claim's data.
func opensData(v view, secret *Object, counts func(claim *Object) bool) Fact {
	if secret.Kind != Secret {
		return No
	}
	claims := v.inScope(Scope{Kind: Claim, Namespace: secret.Namespace})
	listed := v.complete(secret.Namespace, Claim)
	if len(claims) == 0 && listed {
		return No
	}
	users, answer := v.claimUsersIn(secret.Namespace), No
	for _, user := range users.all {
		if !user.reads(secret) {
			continue
		}
		if slices.ContainsFunc(claims, func(claim *Object) bool { return user.mounts(claim) && counts(claim) }) {
			return Yes
		}
		if !listed {
			answer = Unknown
		}
	}
	// With no record and no workload left, nothing shows which Secrets the pods had.
	untold := users.partial || (v.release().Manifest == nil && len(users.all) == 0 && !v.traced(secret.UID))
	switch noted := v.traced(keyNote(secret)); {
	case !noted && !untold, listed && !slices.ContainsFunc(claims, counts):
		return answer
	case noted:
		return Yes
	}
	return Unknown
}

// keyNote is remembered, and journaled, for a Secret that opens data. The pods that showed its use do not last.
func keyNote(o *Object) types.UID { return o.UID + "/key-to-data" }
