package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Use says whether something that stays refers to an object.
type Use struct {
	kube.Fact
	// Detail completes "The object …", unless the Fact is No.
	Detail string
	User   *kube.Object // if it is a live object
}

var unused = Use{Fact: kube.No}

// Or prefers a known user to a doubt.
func (u Use) Or(other Use) Use {
	if u.Fact.Or(other.Fact) == u.Fact {
		return u
	}
	return other
}

// Users answers who uses what, for one choice of the objects that stay. It asks for a listing only when a question needs it.
type Users struct {
	facts  *Facts
	stays  func(*kube.Object) bool
	unread map[*listing][]*kube.Object
	// byReplicas has a StatefulSet use only the claims for which it has a pod.
	byReplicas bool
}

// ByReplicas returns the users where a StatefulSet is none of the claims beyond its replicas.
func (u Users) ByReplicas() Users {
	u.byReplicas = true
	return u
}

// Users takes all to stay that has not been found to go.
func (f *Facts) Users() Users {
	if f.Run.users == nil {
		f.Run.users = new(f.UsersAmong(func(o *kube.Object) bool { return !f.Run.Goes(o.UID) }))
	}
	return *f.Run.users
}

// UsersAmong takes these objects to stay.
func (f *Facts) UsersAmong(stays func(*kube.Object) bool) Users {
	return Users{facts: f, stays: stays, unread: map[*listing][]*kube.Object{}}
}

// unreadIn returns the objects that stay and have not been read in full, and asks for them.
func (u Users) unreadIn(l *listing) []*kube.Object {
	found, known := u.unread[l]
	if !known {
		_, unread := l.referring()
		for _, o := range unread {
			if u.stays(o) && !u.facts.Cluster.SpecKnown(o) {
				found = append(found, o)
			}
		}
		u.unread[l] = found
	}
	return found
}

func (u Users) referring(references kube.References, target kube.Ref) []kube.Described {
	return references.To(target, u.facts.Cluster.TypeOf(target.Kind).Resource)
}

// Of looks for users among the live objects, in the other releases' manifests and, if asked, in the history that is kept.
func (u Users) Of(o *kube.Object, history bool) Use {
	f := u.facts
	if f.Run.Disposable && o.Namespace == f.Release.Namespace {
		return unused // the whole namespace goes
	}
	found := u.AmongLive(o, true)
	if found.Fact == kube.Yes || (userKinds[o.Kind] == nil && !kube.IsBinding(o.Kind)) {
		return found
	}
	f.Others.Read(o.Namespace) // if they cannot be read, the guard unreadRecords keeps what rests on them
	for _, target := range u.Targets(o) {
		if users := u.referring(f.Others.storedReferences(), target); len(users) > 0 {
			return Use{Fact: kube.Yes, Detail: through(o, target) + "is used by " + users[0].Release.String()}
		}
		if !history {
			continue
		}
		if users := u.referring(f.Release.manifestReferences(), target); len(users) > 0 {
			first := slices.MinFunc(users, func(a, b kube.Described) int { return a.Compare(b.Ref) })
			return Use{Fact: kube.Yes, Detail: through(o, target) + "is needed by " + first.String() + " after a rollback"}
		}
	}
	return found
}

// Targets returns the names whose users need the object: its own or, for a binding, those of its ServiceAccounts.
func (u Users) Targets(o *kube.Object) []kube.Ref {
	if !kube.IsBinding(o.Kind) {
		return []kube.Ref{o.Ref}
	}
	if !u.facts.Cluster.SpecKnown(o) {
		return nil
	}
	return o.Described().BoundAccounts()
}

func through(o *kube.Object, target kube.Ref) string {
	if target == o.Ref {
		return ""
	}
	return "gives rights to " + target.String() + ", which "
}

// AmongLive with further also looks at custom resources and the like.
func (u Users) AmongLive(o *kube.Object, further bool) Use {
	f := u.facts
	found := u.outsideSpecs(o)
	if kube.IsBinding(o.Kind) && !f.Cluster.SpecKnown(o) {
		return Use{Detail: "may be in use: its subjects could not be read"}
	}
	for _, target := range u.Targets(o) {
		for _, scope := range UserScopes(target) {
			found = found.Or(u.usersIn(o, target, scope))
			if !f.Cluster.Listed(scope) {
				found = found.Or(Use{Detail: "may be in use: " + f.CouldNotList([]kube.Kind{scope.Kind}, scope.Namespace)})
			}
		}
		if !further {
			continue
		}
		for _, scope := range f.furtherUserScopes(target) {
			if seen := u.usersIn(o, target, scope); seen.Fact == kube.Yes {
				found = found.Or(seen)
			}
		}
	}
	return found
}

// usersIn leaves out the object's own dependents, as a Job's pods may name their Job. It also leaves out what is being
// deleted, unless that pins a claim or a volume.
func (u Users) usersIn(o *kube.Object, target kube.Ref, scope kube.Scope) Use {
	f := u.facts
	counts := func(user *kube.Object) bool {
		return user != o && (!user.Deleting() || kube.IsStorage(o.Kind)) && !f.Cluster.Ancestors(user).Has(o.UID)
	}
	f.Cluster.Ask(scope)
	var users, unread []*kube.Object
	for _, l := range f.Cluster.world.listingsIn(scope) {
		references, _ := l.referring()
		for _, d := range u.referring(references, target) {
			if user := f.Cluster.ByName(d.Ref); u.stays(user) && counts(user) && (target == o.Ref || d.Account != "" || kube.Custom(d.Kind)) {
				users = append(users, user)
			}
		}
		unread = append(unread, u.unreadIn(l)...)
	}
	if len(users) > 0 {
		user := u.topmost(slices.MinFunc(users, func(a, b *kube.Object) int { return a.Compare(b.Ref) }))
		return usedBy(o, target, user)
	}
	if i := slices.IndexFunc(unread, counts); i >= 0 {
		return Use{Detail: "may be in use: " + unread[i].Qualified() + " could not be read"}
	}
	return unused
}

func usedBy(o *kube.Object, target kube.Ref, user *kube.Object) Use {
	name := user.String()
	if user.Namespace != o.Namespace {
		name = user.Qualified()
	}
	return Use{Fact: kube.Yes, Detail: through(o, target) + "is used by " + name + ", which stays", User: user}
}

// topmost returns the workload that a person would know a pod by.
func (u Users) topmost(user *kube.Object) *kube.Object {
	f := u.facts
	for range kube.WorkloadKinds { // owners may form a cycle
		if owners := f.Cluster.LiveOwners(user); len(owners) == 1 && kube.IsWorkload(owners[0].Kind) && u.stays(owners[0]) {
			user = owners[0]
		}
	}
	return user
}

// outsideSpecs covers the uses that are no field with the object's name: a StatefulSet's claims, a webhook's Service, and
// a Lease's holder.
func (u Users) outsideSpecs(o *kube.Object) Use {
	f := u.facts
	switch o.Kind {
	case kube.Claim:
		for _, set := range f.SetsNaming(o) {
			if set.Live != nil && u.stays(set.Live) && (!u.byReplicas || !set.HasNoPodFor(o.Name)) {
				return usedBy(o, o.Ref, set.Live)
			}
		}
	case kube.Service:
		for _, kind := range []kube.Kind{kube.ValidatingWebhook, kube.MutatingWebhook, kube.APIService} {
			for _, caller := range f.Cluster.In(kube.Scope{Kind: kind}) {
				if u.stays(caller) && slices.Contains(caller.Backends, o.Ref) {
					return usedBy(o, o.Ref, caller)
				}
			}
		}
	case kube.Lease:
		if f.heldBySomeoneElse(o) {
			return Use{Fact: kube.Yes, Detail: "is held by " + o.Spec.Lock.Holder}
		}
	}
	return unused
}

// CouldNotList names the first of the kinds. The empty namespace is all.
func (f *Facts) CouldNotList(kinds []kube.Kind, namespace string) string {
	first := slices.MinFunc(kinds, func(a, b kube.Kind) int { return strings.Compare(a.String(), b.String()) })
	return f.Cluster.TypeOf(first).Resource + " could not be listed in " + cmp.Or(namespace, "all namespaces")
}
