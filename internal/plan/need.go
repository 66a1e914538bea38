package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// A need is a group of objects that cannot go unless others are still there, as custom resources
// with a finalizer need their operator. This file turns needs into waiting; need_*.go find them.
type need struct {
	first  []*Object
	needed []*Object
	why    string // completes "stays until Kind/name has gone, because ..."
}

type needRule func(view, []*Verdict) []need

// Wait says why an object is held back.
type Wait struct {
	For *Object
	Why string
}

// holdBack makes what is needed wait for what needs it. Two rules keep that from becoming a deadlock.
// Nothing waits for an object that cannot go without it. And an object that has to go for one need,
// but is needed for another, waits only for those objects that nothing holds back.
func (p *planner) holdBack() {
	var going []*Verdict
	for _, v := range p.verdicts {
		if v.Going() {
			going = append(going, v)
		}
	}
	var needs []need
	for _, rule := range p.Mode.needs {
		needs = append(needs, rule(p, going)...)
	}
	blockers, blocking := map[*Object]sets.Set[types.UID]{}, sets.New[types.UID]()
	for _, n := range needs {
		sortByRef(n.first)
		for _, first := range n.first {
			blockers[first] = p.mustGoBefore(first)
			maps.Copy(blocking, blockers[first])
		}
	}
	waits := func(eligible func(held, first *Object) bool) map[types.UID]*Wait {
		found := map[types.UID]*Wait{}
		for _, n := range needs {
			for _, held := range n.needed {
				if v := p.verdicts[held.UID]; found[held.UID] != nil || v == nil || !v.Going() || held.Deleting() {
					continue
				}
				if i := slices.IndexFunc(n.first, func(first *Object) bool { return !blockers[first].Has(held.UID) && eligible(held, first) }); i >= 0 {
					found[held.UID] = &Wait{For: n.first[i], Why: n.why}
				}
			}
		}
		return found
	}
	wanted := waits(func(_, _ *Object) bool { return true })
	free := func(first *Object) bool {
		return !slices.ContainsFunc(blockers[first].UnsortedList(), func(uid types.UID) bool { return wanted[uid] != nil })
	}
	for uid, wait := range waits(func(held, first *Object) bool { return !blocking.Has(held.UID) || free(first) }) {
		p.verdicts[uid].Wait = wait
	}
}

// mustGoBefore returns the object, and all that has to be deleted for it to go: its owners, the CRD that
// takes it along, the workloads that mount it, and their owners in turn.
func (p *planner) mustGoBefore(o *Object) sets.Set[types.UID] {
	found := sets.New[types.UID]()
	for queue := []*Object{o}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if found.Has(next.UID) {
			continue
		}
		found.Insert(next.UID)
		queue = append(queue, p.liveOwners(next)...)
		if container := p.takenBy[next.UID]; container != nil {
			queue = append(queue, container)
		}
		if slices.Contains([]Kind{Claim, Volume, Secret, ConfigMap}, next.Kind) {
			queue = append(queue, p.mounters(next)...)
		}
	}
	return found
}

// mounters returns the going workloads that mount the object or, for a volume, its claim.
func (p *planner) mounters(o *Object) []*Object {
	var found []*Object
	for uid := range p.going {
		other := p.Objects[uid]
		if (isWorkload(other.Kind) || (other.Kind == Claim && o.Kind == Volume)) && p.specKnown(other) &&
			slices.ContainsFunc(other.Spec.Pointers, func(pointer Pointer) bool {
				return pointer.Kind == o.Kind && pointer.Name == o.Name && (o.Namespace == "" || o.Namespace == other.Namespace)
			}) {
			found = append(found, other)
		}
	}
	return found
}
