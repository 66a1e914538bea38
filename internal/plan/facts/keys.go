package facts

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// This file tells which Secrets may hold the password to a claim.

// claimUser is one of the release's workloads that has claims, with the Secrets that its pods read.
type claimUser struct {
	kube.Described
	set *kube.ClaimSet
}

func (u claimUser) mounts(claim *kube.Object) bool {
	return (u.set != nil && StatefulSet{ClaimSet: *u.set, Ref: u.Ref}.Names(claim)) || u.Points(claim.Ref, "") == kube.PointsAt
}

// reads covers a volume and the environment, and leaves out pull secrets.
func (u claimUser) reads(secret *kube.Object) bool {
	return slices.ContainsFunc(u.Pointers, func(pointer kube.Pointer) bool {
		return pointer.Kind == kube.Secret && pointer.Name == secret.Name && !pointer.UseOnly
	})
}

// claimUsers are those of one namespace.
type claimUsers struct {
	all []claimUser
	// partial is true if the release may have more, which could not be read.
	partial bool
}

// claimUsersIn takes them from the stored manifests and, because an operator may have made them, from the live objects.
func (f *Facts) claimUsersIn(namespace string) claimUsers {
	if found, ok := f.claimUsers[namespace]; ok {
		return found
	}
	var found claimUsers
	add := func(d kube.Described, set *kube.ClaimSet) {
		hasClaims := set != nil && len(set.Templates) > 0
		if d.Home == namespace && (hasClaims || slices.ContainsFunc(d.Pointers, func(pointer kube.Pointer) bool { return pointer.Kind == kube.Claim })) {
			found.all = append(found.all, claimUser{d, set})
		}
	}
	for _, d := range f.Release.Stored() {
		add(d, f.Release.Manifest[d.Ref].Set)
	}
	var unstored []*kube.Object
	for _, o := range f.Cluster.InNamespace(namespace) {
		if listed := f.Release.Lists(o.Ref); (listed && !kube.IsWorkload(o.Kind)) || (!listed && f.isStrayOfRelease(o)) {
			unstored = append(unstored, o)
			found.partial = found.partial || (kube.Custom(o.Kind) && !f.Cluster.Complete(namespace, kube.WorkloadKinds...))
		}
	}
	consider := func(o *kube.Object) bool {
		if !kube.IsWorkload(o.Kind) {
			return true
		}
		if f.Cluster.SpecKnown(o) {
			add(o.Described(), o.Set)
		} else {
			found.partial = true
		}
		return false // its pods are made from its template
	}
	f.Cluster.Walk(slices.DeleteFunc(unstored, func(o *kube.Object) bool { return !consider(o) }), consider)
	f.claimUsers[namespace] = found
	return found
}

// isStrayOfRelease covers what no stored manifest shows: an abandoned object, and the workload of a pruned revision that
// the collector has yet to take.
func (f *Facts) isStrayOfRelease(o *kube.Object) bool {
	if len(o.Owners) == 0 {
		return f.Release.AnnotatedOn(o)
	}
	return kube.IsWorkload(o.Kind) && !slices.ContainsFunc(o.Owners, func(owner kube.Owner) bool {
		return f.Cluster.OwnerExists(owner) || f.Run.Traced(owner.UID) || f.Release.Lists(kube.Ref{Kind: owner.Kind, Namespace: o.Namespace, Name: owner.Name})
	}) && o.Kind != kube.Pod && f.LeadTo(o) != NoLead
}

// OpensData tells whether the release's pods have used the Secret together with one of the claims that count. It may
// then hold the only password to that claim's data.
func (f *Facts) OpensData(secret *kube.Object, counts func(claim *kube.Object) bool) kube.Fact {
	if secret.Kind != kube.Secret {
		return kube.No
	}
	claims := f.Cluster.In(kube.Scope{Kind: kube.Claim, Namespace: secret.Namespace})
	listed := f.Cluster.Complete(secret.Namespace, kube.Claim)
	if len(claims) == 0 && listed {
		return kube.No
	}
	users, answer := f.claimUsersIn(secret.Namespace), kube.No
	for _, user := range users.all {
		if !user.reads(secret) {
			continue
		}
		if slices.ContainsFunc(claims, func(claim *kube.Object) bool { return user.mounts(claim) && counts(claim) }) {
			return kube.Yes
		}
		if !listed {
			answer = kube.Unknown
		}
	}
	// With no record and no workload left, nothing shows which Secrets the pods had.
	untold := users.partial || (f.Release.Evidence != Record && len(users.all) == 0 && !f.Run.Traced(secret.UID) && secret.Left == nil)
	switch noted := f.Run.Noted(Note{UID: secret.UID, Kind: KeyToData}); {
	case !noted && !untold, listed && !slices.ContainsFunc(claims, counts):
		return answer
	case noted:
		return kube.Yes
	}
	return kube.Unknown
}
