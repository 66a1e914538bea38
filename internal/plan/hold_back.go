package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
)

// Wait says why an object is held back.
type Wait struct {
	For *kube.Object
	Why string
}

// holdBack makes what is needed wait for what needs it. Two rules keep that from becoming a deadlock.
// Nothing waits for an object that cannot go without it. And an object that has to go for one need,
// but is needed for another, waits only for those objects that nothing holds back.
func (p *planner) holdBack() {
	if !p.ordered() {
		return
	}
	var going []rule.Going
	for _, v := range p.verdicts {
		if v.Going() {
			going = append(going, rule.Going{Candidate: v.candidate(), Early: v.Stage <= Rest})
		}
	}
	var needs []rule.Hold
	for _, each := range p.mode.Needs {
		needs = append(needs, each.Finds(p.Facts, going)...)
	}
	blockers, blocking := map[*kube.Object]sets.Set[types.UID]{}, sets.New[types.UID]()
	for _, n := range needs {
		kube.SortByRef(n.First)
		for _, first := range n.First {
			blockers[first] = p.mustGoBefore(first)
			maps.Copy(blocking, blockers[first])
		}
	}
	waits := func(eligible func(held, first *kube.Object) bool) map[types.UID]*Wait {
		found := map[types.UID]*Wait{}
		for _, n := range needs {
			for _, held := range n.Needed {
				if v := p.verdicts[held.UID]; found[held.UID] != nil || v == nil || !v.Going() || held.Deleting() {
					continue
				}
				if i := slices.IndexFunc(n.First, func(first *kube.Object) bool { return !blockers[first].Has(held.UID) && eligible(held, first) }); i >= 0 {
					found[held.UID] = &Wait{For: n.First[i], Why: n.Why}
				}
			}
		}
		return found
	}
	wanted := waits(func(_, _ *kube.Object) bool { return true })
	free := func(first *kube.Object) bool {
		return !slices.ContainsFunc(blockers[first].UnsortedList(), func(uid types.UID) bool { return wanted[uid] != nil })
	}
	for uid, wait := range waits(func(held, first *kube.Object) bool { return !blocking.Has(held.UID) || free(first) }) {
		p.verdicts[uid].Wait = wait
	}
}

// mustGoBefore returns the object, and all that has to be deleted for it to go: its owners, the CRD that
// takes it along, the workloads that mount it, and their owners in turn.
func (p *planner) mustGoBefore(o *kube.Object) sets.Set[types.UID] {
	found := sets.New[types.UID]()
	for queue := []*kube.Object{o}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if found.Has(next.UID) {
			continue
		}
		found.Insert(next.UID)
		queue = append(queue, p.Cluster.LiveOwners(next)...)
		if container := p.takenBy[next.UID]; container != nil {
			queue = append(queue, container)
		}
		if slices.Contains([]kube.Kind{kube.Claim, kube.Volume, kube.Secret, kube.ConfigMap}, next.Kind) {
			queue = append(queue, p.mounters(next)...)
		}
	}
	return found
}

// mounters returns the going workloads that mount the object or, for a volume, its claim.
func (p *planner) mounters(o *kube.Object) []*kube.Object {
	var found []*kube.Object
	for other := range p.Run.Going() {
		if (kube.IsWorkload(other.Kind) || (other.Kind == kube.Claim && o.Kind == kube.Volume)) && p.Cluster.SpecKnown(other) &&
			slices.ContainsFunc(other.Spec.Pointers, func(pointer kube.Pointer) bool {
				return pointer.Kind == o.Kind && pointer.Name == o.Name && (o.Namespace == "" || o.Namespace == other.Namespace)
			}) {
			found = append(found, other)
		}
	}
	return found
}
