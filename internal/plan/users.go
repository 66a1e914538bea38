package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// use says whether something that stays refers to an object.
type use struct {
	Fact
	// detail completes "The object …", unless the Fact is No.
	detail string
	user   *Object // if it is a live object
}

var unused = use{Fact: No}

// or prefers a known user to a doubt.
func (u use) or(other use) use {
	if u.Fact.or(other.Fact) == u.Fact {
		return u
	}
	return other
}

// usage answers who uses what, for one choice of the objects that stay. It reads a listing only when a question needs it.
type usage struct {
	*planner
	stays  func(*Object) bool
	scopes map[Scope]stayers
}

// stayers are the objects of one listing that stay.
type stayers struct {
	references
	unread []*Object
}

// usageWithout takes all to stay but these objects.
func (p *planner) usageWithout(going map[types.UID]Proof) *usage {
	return &usage{planner: p, scopes: map[Scope]stayers{}, stays: func(o *Object) bool {
		_, goes := going[o.UID]
		return !goes
	}}
}

func (u *usage) stayersIn(scope Scope) stayers {
	found, ok := u.scopes[scope]
	if ok {
		return found
	}
	u.ask(scope)
	found.references = references{}
	for _, o := range u.within(scope) {
		if !u.stays(o) {
			continue
		}
		if u.specKnown(o) {
			found.add(o.described())
		} else {
			found.unread = append(found.unread, o)
		}
	}
	u.scopes[scope] = found
	return found
}

// of looks for users among the live objects, in the other releases' manifests and, if asked, in the history that is kept.
func (u *usage) of(o *Object, history bool) use {
	if u.Disposable && o.Namespace == u.Release.Namespace {
		return unused // the whole namespace goes
	}
	found := u.amongLive(o, true)
	if found.Fact == Yes || (userKinds[o.Kind] == nil && !isBinding(o.Kind)) {
		return found
	}
	u.recordsRead(o.Namespace) // if they cannot be read, the guard unreadRecords keeps what rests on them
	for _, target := range u.targets(o) {
		if users := u.otherManifests().to(u, target); len(users) > 0 {
			return use{Fact: Yes, detail: through(o, target) + "is used by " + users[0].release.String()}
		}
		if !history {
			continue
		}
		if users := u.ownManifests().to(u, target); len(users) > 0 {
			first := slices.MinFunc(users, func(a, b described) int { return a.Compare(b.Ref) })
			return use{Fact: Yes, detail: through(o, target) + "is needed by " + first.String() + " after a rollback"}
		}
	}
	return found
}

// targets returns the names whose users need the object: its own or, for a binding, those of its ServiceAccounts.
func (u *usage) targets(o *Object) []Ref {
	if !isBinding(o.Kind) {
		return []Ref{o.Ref}
	}
	if !u.specKnown(o) {
		return nil
	}
	return o.described().boundAccounts()
}

func through(o *Object, target Ref) string {
	if target == o.Ref {
		return ""
	}
	return "gives rights to " + target.String() + ", which "
}

// amongLive with further also looks at custom resources and the like.
func (u *usage) amongLive(o *Object, further bool) use {
	found := u.outsideSpecs(o)
	if isBinding(o.Kind) && !u.specKnown(o) {
		return use{detail: "may be in use: its subjects could not be read"}
	}
	for _, target := range u.targets(o) {
		for _, scope := range userScopes(target) {
			found = found.or(u.usersIn(o, target, scope))
			if !u.Complete(scope) {
				found = found.or(use{detail: "may be in use: " + couldNotList(u, []Kind{scope.Kind}, scope.Namespace)})
			}
		}
		if !further {
			continue
		}
		for _, scope := range u.furtherUserScopes(target) {
			if seen := u.usersIn(o, target, scope); seen.Fact == Yes {
				found = found.or(seen)
			}
		}
	}
	return found
}

// usersIn leaves out the object's own dependents, as a Job's pods may name their Job. It also leaves out what is being
// deleted, unless that pins a claim or a volume.
func (u *usage) usersIn(o *Object, target Ref, scope Scope) use {
	counts := func(user *Object) bool {
		return user != o && (!user.Deleting() || isStorage(o.Kind)) && !u.ancestors(user).Has(o.UID)
	}
	staying := u.stayersIn(scope)
	var users []*Object
	for _, d := range staying.to(u, target) {
		if user := u.byRef[d.Ref]; counts(user) && (target == o.Ref || d.Account != "" || Custom(d.Kind)) {
			users = append(users, user)
		}
	}
	if len(users) > 0 {
		user := u.topmost(slices.MinFunc(users, func(a, b *Object) int { return a.Compare(b.Ref) }))
		return usedBy(o, target, user)
	}
	if i := slices.IndexFunc(staying.unread, counts); i >= 0 {
		return use{detail: "may be in use: " + staying.unread[i].Qualified() + " could not be read"}
	}
	return unused
}

func usedBy(o *Object, target Ref, user *Object) use {
	name := user.String()
	if user.Namespace != o.Namespace {
		name = user.Qualified()
	}
	return use{Fact: Yes, detail: through(o, target) + "is used by " + name + ", which stays", user: user}
}

// topmost returns the workload that a person would know a pod by.
func (u *usage) topmost(user *Object) *Object {
	for range workloadKinds { // owners may form a cycle
		if owners := u.liveOwners(user); len(owners) == 1 && isWorkload(owners[0].Kind) && u.stays(owners[0]) {
			user = owners[0]
		}
	}
	return user
}

// outsideSpecs covers the uses that are no field with the object's name: a StatefulSet's claims, a webhook's Service, and
// a Lease's holder.
func (u *usage) outsideSpecs(o *Object) use {
	switch o.Kind {
	case Claim:
		for _, set := range u.statefulSets(o.Namespace) {
			if set.live != nil && u.stays(set.live) && set.names(o) {
				return usedBy(o, o.Ref, set.live)
			}
		}
	case Service:
		for _, kind := range []Kind{ValidatingWebhook, MutatingWebhook, APIService} {
			for _, caller := range u.within(Scope{Kind: kind}) {
				if u.stays(caller) && slices.Contains(caller.Backends, o.Ref) {
					return usedBy(o, o.Ref, caller)
				}
			}
		}
	case Lease:
		if heldBySomeoneElse(u, o) {
			return use{Fact: Yes, detail: "is held by " + o.Spec.Lock.Holder}
		}
	}
	return unused
}

// otherManifests is worked out again only when the other releases have changed.
func (p *planner) otherManifests() references {
	if !slices.Equal(p.indexedOthers, p.Others) {
		p.indexedOthers, p.othersReferences = p.Others, references{}
		for _, other := range p.Others {
			for _, d := range other.described() {
				p.othersReferences.add(d)
			}
		}
	}
	return p.othersReferences
}

// ownManifests has what a rollback would create again. It may go to any stored revision, and by default not to the last.
func (p *planner) ownManifests() references {
	if p.ownReferences == nil {
		p.ownReferences = referencesOf(slices.DeleteFunc(slices.Clone(p.stored()), func(d described) bool {
			_, listed := p.Release.Manifest[d.Ref]
			return !listed
		}))
	}
	return p.ownReferences
}
