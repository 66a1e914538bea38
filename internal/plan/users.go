package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// userThatStays says what stays and uses the object, or why that cannot be ruled out. It returns "" if
// nothing does. It looks at the other releases' manifests, at the live objects beside it and beside the
// release and, if it is outside the release's namespace, at the workloads of the whole cluster.
func userThatStays(v view, o *Object) string {
	if heldBySomeoneElse(v, o) {
		return "it is held by " + o.Spec.Lock.Holder
	}
	v.recordsRead(o.Namespace) // if they cannot be read, the guard unreadRecords keeps it
	for _, other := range v.otherReleases() {
		if slices.ContainsFunc(other.described(), func(d described) bool { return points(v, d, o) != doesNotPoint }) {
			return other.String() + " uses it too"
		}
	}

	namespaces := sets.New(v.release().Namespace, o.Namespace).Delete("")
	v.askAllOf(namespaces)
	for _, namespace := range sets.List(namespaces) {
		if !v.complete(namespace, append([]Kind{Ingress}, workloadKinds...)...) {
			return "what uses it cannot be told, as the workloads in " + namespace + " could not be read"
		}
	}
	if o.Namespace != v.release().Namespace {
		v.ask(Scope{Kind: Deployment}, Scope{Kind: StatefulSet}, Scope{Kind: DaemonSet})
	}
	var users, unread []string
	for other := range v.objects() {
		switch {
		case other == o, v.goes(other.UID):
		case slices.Contains(other.Backends, o.Ref):
			users = append(users, other.Qualified())
		case !mayPoint(other), !namespaces.Has(other.Namespace) && (o.Namespace == v.release().Namespace || !isWorkload(other.Kind)):
		case !v.specKnown(other):
			unread = append(unread, other.Qualified())
		case points(v, other.described(), o) != doesNotPoint:
			users = append(users, other.Qualified())
		}
	}
	switch {
	case len(users) > 0:
		return slices.Min(users) + " uses it, and stays"
	case len(unread) > 0:
		return "what uses it cannot be told, as " + slices.Min(unread) + " could not be read"
	}
	return ""
}

// mayPoint leaves out the kinds that name nothing, and old ReplicaSets, for which their pods and Deployment speak.
func mayPoint(o *Object) bool {
	if o.Kind == ReplicaSet && len(o.Owners) > 0 {
		return false
	}
	return Custom(o.Kind) || isWorkload(o.Kind) || o.Kind == Ingress || o.Kind == ServiceAccount || o.Kind == Role
}

// secretsUsedWith returns the Secrets that the pods of a claim use, as far as the stored manifests and the
// live objects that have been read in full show. One of them may hold the password to the claim's data.
func secretsUsedWith(v view, claim *Object) sets.Set[Ref] {
	secrets := sets.New[Ref]()
	consider := func(d described, set *ClaimSet) {
		madeBySet := set != nil && (statefulSet{ClaimSet: *set, ref: d.Ref}).names(claim)
		if d.home != claim.Namespace || (!madeBySet && points(v, d, claim) == doesNotPoint) {
			return
		}
		for _, pointer := range d.Pointers {
			if pointer.Kind == Secret && !pointer.UseOnly {
				secrets.Insert(Ref{Kind: Secret, Namespace: claim.Namespace, Name: pointer.Name})
			}
		}
	}
	for _, d := range v.stored() {
		consider(d, v.release().Manifest[d.Ref].Set)
	}
	for _, o := range v.inNamespace(claim.Namespace) {
		if isWorkload(o.Kind) && o.Spec != nil {
			consider(o.described(), o.Set)
		}
	}
	return secrets
}
