package plan

import "slices"

// dangling proves an object that the collector owes: its owners are all gone. With a release to go
// by, a lead must tie the object to it.
func dangling(p *planner, o *Object) (Reason, bool) {
	if len(o.Owners) == 0 || slices.ContainsFunc(o.Owners, p.ownerHolds) || (p.Release != nil && !p.leads(o)) {
		return "", false
	}
	if o.Deleting() && !o.Foreground() && !p.traced(o.UID) && p.doubtful(o, ReasonDangling) {
		return "", false // the collector has done its part, and what is left would take force
	}
	all := true
	for _, owner := range o.Owners { // no early end: each unknown owner leaves its question
		all = (p.ownerExists(owner) || p.ownerGone(o, owner)) && all
	}
	return ReasonDangling, all
}

func (p *planner) ownerExists(owner Owner) bool {
	return p.Objects[owner.UID] != nil || p.Alive.Has(owner.UID)
}

func (p *planner) ownerHolds(owner Owner) bool {
	return p.ownerExists(owner) && !p.abandoned(p.Objects[owner.UID])
}

// abandoned reports whether a sweep counts a live owner as going, because it is stuck in foreground deletion.
func (p *planner) abandoned(owner *Object) bool {
	return p.Mode == Sweep && owner != nil && owner.Foreground() && p.oldEnough(owner)
}

// ownerGone reports whether the owner is confirmed gone, and asks if nobody has looked. Absence
// from a listing is not enough: the owner may be younger than the listing.
func (p *planner) ownerGone(o *Object, owner Owner) bool {
	if p.ownerExists(owner) {
		return false
	}
	if p.Gone.Has(owner.UID) {
		return true
	}
	if ref, found := p.Locate(o, owner); found {
		sought := Sought{Ref: ref, UID: owner.UID}
		if !p.Missing.Has(sought) {
			p.questions.Owners.Insert(sought)
		}
		return p.Missing.Has(sought)
	}
	// Nobody can look this owner up. If it was traced, it was seen to be the release's, in a listing
	// that no longer has it or under a CRD that has gone since.
	return p.traced(owner.UID) && p.Complete(Scope{Kind: owner.Kind, Namespace: p.homeNamespace()})
}

func (p *planner) homeNamespace() string {
	if p.Release == nil {
		return ""
	}
	return p.Release.Namespace
}
