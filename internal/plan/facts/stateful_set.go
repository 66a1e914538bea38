package facts

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// StatefulSet is a StatefulSet that is live, or that was: stored by a release, or traced.
type StatefulSet struct {
	kube.ClaimSet
	Ref    kube.Ref
	Live   *kube.Object
	Theirs bool // it is another release's
}

// Names reports whether the claim has the name of one of the set's.
func (s StatefulSet) Names(claim *kube.Object) bool {
	return slices.ContainsFunc(s.Templates, func(template string) bool {
		ordinal, ok := strings.CutPrefix(claim.Name, template+"-"+s.Ref.Name+"-")
		number, err := strconv.ParseUint(ordinal, 10, 32)
		return ok && err == nil && strconv.FormatUint(number, 10) == ordinal
	})
}

// LabelsMatch reports whether the claim has the labels that the controller would have given it.
func (s StatefulSet) LabelsMatch(claim *kube.Object) bool {
	return labels.SelectorFromValidatedSet(s.Labels).Matches(claim.Labels)
}

// statefulSets are those of one namespace, by the start of their claims' names.
type statefulSets map[string][]StatefulSet

// SetsNaming returns the StatefulSets that have a claim of this name. Several can: data-a-b-0 may be a-b's or b's.
func (f *Facts) SetsNaming(claim *kube.Object) []StatefulSet {
	sets := f.statefulSetsIn(claim.Namespace)[claim.Name[:strings.LastIndexByte(claim.Name, '-')+1]]
	return slices.DeleteFunc(slices.Clone(sets), func(set StatefulSet) bool { return !set.Names(claim) })
}

func (f *Facts) statefulSetsIn(namespace string) statefulSets {
	if found, ok := f.statefulSet[namespace]; ok {
		return found
	}
	var found []StatefulSet
	scope, seen := kube.Scope{Kind: kube.StatefulSet, Namespace: namespace}, sets.New[kube.Ref]()
	add := func(ref kube.Ref, set *kube.ClaimSet, theirs bool) {
		if set != nil && scope.Holds(ref) && !seen.Has(ref) {
			seen.Insert(ref)
			found = append(found, StatefulSet{ClaimSet: *set, Ref: ref, Live: f.Cluster.ByName(ref), Theirs: theirs})
		}
	}
	for _, live := range f.Cluster.In(scope) {
		add(live.Ref, live.Set, f.TheirSet(live))
	}
	for _, trace := range f.Run.world.Traced {
		add(trace.Ref, trace.Set, trace.TheirSet)
	}
	for _, other := range f.Others.All() {
		for ref, listing := range other.Manifest {
			add(ref, listing.Set, true)
		}
	}
	for ref, listing := range f.Release.Manifest {
		add(ref, listing.Set, false)
	}
	slices.SortFunc(found, func(a, b StatefulSet) int { return a.Ref.Compare(b.Ref) })
	byPrefix := statefulSets{}
	for _, set := range found {
		for _, template := range set.Templates {
			prefix := template + "-" + set.Ref.Name + "-"
			byPrefix[prefix] = append(byPrefix[prefix], set)
		}
	}
	f.statefulSet[namespace] = byPrefix
	return byPrefix
}

// SetOf returns a set that fits the claim and is wanted.
func (f *Facts) SetOf(claim *kube.Object, wanted func(StatefulSet) bool) (StatefulSet, bool) {
	for _, set := range f.SetsNaming(claim) {
		if set.LabelsMatch(claim) && wanted(set) {
			return set, true
		}
	}
	return StatefulSet{}, false
}

// TheirSet reports whether the object is another release's StatefulSet, which may still go with its owner.
func (f *Facts) TheirSet(o *kube.Object) bool {
	if o.Set == nil {
		return false
	}
	basis, _ := f.OtherClaim(o)
	return basis >= AnnotatedForOther
}

// MadeBySetThatGoes reports whether one of the release's StatefulSets made the claim, and no set that stays would mount it.
func (f *Facts) MadeBySetThatGoes(o *kube.Object) bool {
	if o.Kind != kube.Claim || !f.Cluster.Complete(o.Namespace, kube.StatefulSet) {
		return false
	}
	proven := f.Run.Trace(o.UID).Journaled
	for _, set := range f.SetsNaming(o) {
		// A set that stays would mount the claim by its name, whatever its labels.
		if set.Theirs || (set.Live != nil && !f.Run.Goes(set.Live.UID)) {
			return false
		}
		proven = proven || set.LabelsMatch(o)
	}
	return proven
}

// ClaimOfAnotherSet tells of a StatefulSet that stays, or is another release's, and would mount the claim.
func (f *Facts) ClaimOfAnotherSet(o *kube.Object) (Objection, bool) {
	if o.Kind == kube.Claim {
		for _, set := range f.SetsNaming(o) {
			if set.Theirs {
				return Objection{Reason: reason.OtherRelease, Detail: "is a claim of another release's " + set.Ref.String()}, true
			} else if set.Live != nil && !f.Run.Goes(set.Live.UID) {
				return Objection{Reason: reason.InUse, Detail: "is a claim of " + set.Ref.String() + ", which stays"}, true
			}
		}
	}
	return Objection{}, false
}
