package plan

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
)

// claim proves a claim that one of the release's StatefulSets made, when that set goes.
func claim(v view, o *Object) (Proof, bool) {
	if o.Kind != Claim || !v.complete(o.Namespace, StatefulSet) {
		return NoProof, false
	}
	proven := v.traceOf(o.UID).Journaled
	for _, set := range v.statefulSets(o.Namespace) {
		if !set.names(o) {
			continue
		}
		// A set that stays would mount the claim by its name, whatever its labels.
		if set.theirs || (set.live != nil && !v.goes(set.live.UID)) {
			return NoProof, false
		}
		proven = proven || set.labels(o)
	}
	return ProofClaim, proven
}

// statefulSet is a StatefulSet that is live, or that was: stored by a release, or traced.
type statefulSet struct {
	ClaimSet
	ref    Ref
	live   *Object
	theirs bool
}

func (s statefulSet) names(claim *Object) bool {
	return slices.ContainsFunc(s.Templates, func(template string) bool {
		ordinal, ok := strings.CutPrefix(claim.Name, template+"-"+s.ref.Name+"-")
		number, err := strconv.ParseUint(ordinal, 10, 32)
		return ok && err == nil && strconv.FormatUint(number, 10) == ordinal
	})
}

func (s statefulSet) labels(claim *Object) bool {
	return labels.SelectorFromValidatedSet(s.Labels).Matches(claim.Labels)
}

// setOf returns a set that fits the claim and is wanted. Several can fit: data-a-b-0 may be a-b's or b's.
func (p *planner) setOf(claim *Object, wanted func(statefulSet) bool) (statefulSet, bool) {
	for _, set := range p.statefulSets(claim.Namespace) {
		if set.names(claim) && set.labels(claim) && wanted(set) {
			return set, true
		}
	}
	return statefulSet{}, false
}

// theirSet reports whether the object is another release's StatefulSet, which may still go with its owner.
func (p *planner) theirSet(o *Object) bool {
	if o.Set == nil {
		return false
	}
	_, theirs := otherRelease(p, o, ProofDescendant)
	return theirs
}

func (p *planner) statefulSets(namespace string) []statefulSet {
	if found, ok := p.statefulSet[namespace]; ok {
		return found
	}
	var found []statefulSet
	scope, seen := Scope{Kind: StatefulSet, Namespace: namespace}, sets.New[Ref]()
	add := func(ref Ref, set *ClaimSet, theirs bool) {
		if set != nil && scope.Holds(ref) && !seen.Has(ref) {
			seen.Insert(ref)
			found = append(found, statefulSet{ClaimSet: *set, ref: ref, live: p.byRef[ref], theirs: theirs})
		}
	}
	for _, live := range p.byScope[scope] {
		add(live.Ref, live.Set, p.theirSet(live))
	}
	for _, trace := range p.Traced {
		add(trace.Ref, trace.Set, trace.TheirSet)
	}
	for _, other := range p.Others {
		for ref, listing := range other.Manifest {
			add(ref, listing.Set, true)
		}
	}
	for ref, listing := range p.Release.Manifest {
		add(ref, listing.Set, false)
	}
	slices.SortFunc(found, func(a, b statefulSet) int { return a.ref.Compare(b.ref) })
	p.statefulSet[namespace] = found
	return found
}
