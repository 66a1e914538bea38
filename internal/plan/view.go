package plan

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// view is all that a rule may know. It offers no way to set a verdict or to learn the mode.
type view interface {
	options() Options
	// release is empty when the task has none.
	release() *Inventory
	otherReleases() []*Inventory
	// listedByOther returns another installed release that lists the object, if there is one.
	listedByOther(Ref) *Inventory
	// began is when the run began, by the API server's clock.
	began() time.Time
	now() time.Time

	objects() iter.Seq[*Object]
	byUID(types.UID) *Object
	byName(Ref) *Object
	inScope(Scope) []*Object
	inNamespace(string) []*Object
	typeOf(Kind) Type
	liveOwners(*Object) []*Object
	takenWith(*Object) []*Object
	failedKinds(namespace string) []Kind
	walk(roots []*Object, visit func(dependent *Object) bool)
	// complete reports whether the listings of these kinds in the namespace have been read.
	complete(namespace string, kinds ...Kind) bool
	unknownResources() []Ref
	locate(dependent *Object, owner Owner) (Ref, bool)
	ownerExists(Owner) bool

	// goes reports whether the object has been found to go so far. The answer can only turn to true.
	goes(types.UID) bool
	somePodGoes() bool
	risksOf(types.UID) []DataAtRisk
	// proofOf returns the proof of an object that goes, or that went.
	proofOf(types.UID) Proof
	// shields reports whether the object's orphan finalizer will let its dependents outlive it.
	shields(*Object) bool
	// ownerIgnored applies the mode's ignoredOwners. The owner may be nil.
	ownerIgnored(owner *Object) bool
	checkGuards(*Object, Proof) (Objection, bool)

	// What earlier plans of this run, or an interrupted run, have left to remember.
	traced(types.UID) bool
	traceOf(types.UID) Trace
	traceByName(Ref) (Trace, bool)
	seenToGo(types.UID) bool
	nameWasFreed(Ref) bool
	// podsEndedAt is zero unless this run has seen the last of its pods go.
	podsEndedAt() time.Time
	wasOrphaned(types.UID) bool
	wasLease(types.UID) bool
	createdHook(types.UID) (CreatedHook, bool)

	// These leave a question for the caller if nobody has looked, and meanwhile give the answer that deletes less.
	ownerGone(dependent *Object, owner Owner) bool
	claimsWithinReachOf(*Object) (owned []*Object, listed bool)
	unreadOwnerKinds(*Object) []Kind
	claimUsersIn(namespace string) claimUsers
	recordsRead(namespace string) bool
	allRecordsRead() bool
	specKnown(*Object) bool
	contents(container *Object) Collateral
	may(asked request, accounts ...Ref) Fact
	// These only leave the question. The answer shows in complete.
	ask(...Scope)

	// These are worked out once for each plan.
	statefulSets(namespace string) []statefulSet
	releaseNames(namespace string) sets.Set[string]
	labelledWorkloads() []*Object
	ownSigns() ownSigns
	stored() []described
	podsNamedBy(identity string) []*Object
	deployments() []*Object
	hasRecordBeside(ReleaseID) bool
	someClaimGoes() bool
}

func (p *planner) options() Options                   { return p.Options }
func (p *planner) release() *Inventory                { return p.Release }
func (p *planner) otherReleases() []*Inventory        { return p.Others }
func (p *planner) listedByOther(ref Ref) *Inventory   { return p.listedBy[ref] }
func (p *planner) began() time.Time                   { return p.Began }
func (p *planner) now() time.Time                     { return p.Now }
func (p *planner) objects() iter.Seq[*Object]         { return maps.Values(p.Objects) }
func (p *planner) byUID(uid types.UID) *Object        { return p.Objects[uid] }
func (p *planner) byName(ref Ref) *Object             { return p.byRef[ref] }
func (p *planner) inScope(scope Scope) []*Object      { return p.byScope[scope] }
func (p *planner) traceOf(uid types.UID) Trace        { return p.Traced[uid] }
func (p *planner) seenToGo(uid types.UID) bool        { return p.Gone.Has(uid) }
func (p *planner) typeOf(kind Kind) Type              { return p.TypeOf(kind) }
func (p *planner) ask(scopes ...Scope)                { p.questions.Scopes.Insert(scopes...) }
func (p *planner) nameWasFreed(ref Ref) bool          { return p.freed.Has(ref) }
func (p *planner) podsEndedAt() time.Time             { return p.podsEnded }
func (p *planner) risksOf(uid types.UID) []DataAtRisk { return p.atRisk[uid] }
func (p *planner) wasLease(uid types.UID) bool        { return p.leases.Has(uid) }
func (p *planner) wasOrphaned(uid types.UID) bool {
	return p.orphaned.Has(uid) || p.traced(orphanNote(uid))
}

func (p *planner) complete(namespace string, kinds ...Kind) bool {
	return !slices.ContainsFunc(kinds, func(kind Kind) bool { return !p.Complete(Scope{Kind: kind, Namespace: namespace}) })
}

func (p *planner) ownerExists(owner Owner) bool {
	return p.Objects[owner.UID] != nil || p.Alive.Has(owner.UID)
}

func (p *planner) goes(uid types.UID) bool {
	_, going := p.going[uid]
	return going
}

func (p *planner) proofOf(uid types.UID) Proof { return cmp.Or(p.going[uid], p.Traced[uid].Proof) }

func (p *planner) ownerIgnored(owner *Object) bool {
	return owner != nil && slices.ContainsFunc(p.Mode.ignoredOwners, func(rule exemption) bool { return rule(p, owner) })
}

func (p *planner) checkGuards(o *Object, proof Proof) (Objection, bool) {
	return firstObjection(p, o, proof, p.Mode.guards...)
}

func firstObjection(v view, o *Object, proof Proof, guards ...guard) (Objection, bool) {
	for _, rule := range guards {
		if objection, objects := rule(v, o, proof); objects {
			return objection, true
		}
	}
	return Objection{}, false
}

func (p *planner) traced(uid types.UID) bool {
	_, traced := p.Traced[uid]
	return traced
}

func (p *planner) traceByName(ref Ref) (Trace, bool) {
	trace, traced := p.tracesByRef[ref]
	return trace, traced
}

func (p *planner) createdHook(uid types.UID) (CreatedHook, bool) {
	hook, created := p.CreatedHooks[uid]
	return hook, created
}

// ownerGone reports whether the owner is confirmed gone. Absence from a listing is not enough,
// because the owner may be younger than the listing.
func (p *planner) ownerGone(o *Object, owner Owner) bool {
	if p.ownerExists(owner) {
		return false
	}
	if p.Gone.Has(owner.UID) {
		return true
	}
	if ref, found := p.locate(o, owner); found {
		key := OwnerKey{Ref: ref, UID: owner.UID}
		if !p.Missing.Has(key) {
			p.questions.Owners.Insert(key)
		}
		return p.Missing.Has(key)
	}
	// Nobody can look this owner up, because its CRD has gone or its dependent is cluster-scoped. If it
	// is traced, it was the release's, so it would be in the listing of the release's namespace.
	return p.traced(owner.UID) && p.complete(p.Release.Namespace, owner.Kind)
}

func (p *planner) somePodGoes() bool {
	for uid := range p.going {
		if p.Objects[uid].Kind == Pod {
			return true
		}
	}
	return false
}

// recordsRead reports whether otherReleases has what the releases stored in the namespace list. "" is all namespaces.
func (p *planner) recordsRead(namespace string) bool {
	read := p.RecordsRead.HasAny("", namespace)
	if !read {
		p.questions.Records.Insert(namespace)
	}
	return read
}

func (p *planner) allRecordsRead() bool { return p.recordsRead("") && p.AllRecordsRead }

// specKnown reports whether the object has been read in full.
func (p *planner) specKnown(o *Object) bool {
	if o.Spec == nil && !o.Placeholder() {
		p.questions.Specs.Insert(o.UID)
	}
	return o.Spec != nil
}

// inNamespace returns the objects in a namespace, ordered by name.
func (p *planner) inNamespace(namespace string) []*Object {
	if p.byNamespace == nil {
		p.byNamespace = map[string][]*Object{}
		for _, o := range p.Objects {
			p.byNamespace[o.Namespace] = append(p.byNamespace[o.Namespace], o)
		}
		for _, objects := range p.byNamespace {
			sortByRef(objects)
		}
	}
	return p.byNamespace[namespace]
}

// stored returns the objects of the release's manifests and hooks, with their Specs.
func (p *planner) stored() []described {
	if p.storedSpecs == nil {
		p.storedSpecs = p.Release.described()
	}
	return p.storedSpecs
}
