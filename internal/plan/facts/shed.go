package facts

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// This file is about what an installed release has shed.

// ListedNow reports whether the deployed revision, or a later one, lists the object or has run it as a hook.
func (r *Release) ListedNow(o *kube.Object) bool {
	return slices.ContainsFunc(r.Revisions, func(revision inventory.Revision) bool {
		ranIt := slices.ContainsFunc(revision.GeneratedHooks[o.GeneratedRef()].Runs, func(run inventory.Period) bool { return run.Includes(o.Created) })
		return revision.Current && (revision.Lists(o.Ref) || ranIt)
	})
}

// FromBeforeDeployed reports whether the object was created no later than the deployed revision, in whole seconds.
func (r *Release) FromBeforeDeployed(o *kube.Object) bool {
	i := slices.IndexFunc(r.Revisions, func(revision inventory.Revision) bool { return revision.Current })
	return i >= 0 && !o.Created.After(r.Revisions[i].Deployed)
}

// BorrowedBy returns a stored object that refers to the live one, in a revision whose manifest does not list that. A
// rollback to that revision would not create it again.
func (f *Facts) BorrowedBy(o *kube.Object) (user kube.Ref, revision int, found bool) {
	targets := f.Users().Targets(o)
	for _, stored := range slices.Backward(f.Release.Revisions) {
		if _, listed := stored.Manifest[o.Ref]; listed {
			continue
		}
		described := stored.Described()
		slices.SortFunc(described, func(a, b kube.Described) int { return a.Compare(b.Ref) })
		for _, d := range described {
			// A binding is missed only by a pod that has no other, which cannot be told. So only its current users count.
			if d.Ref != o.Ref && (stored.Current || !kube.IsBinding(o.Kind)) && slices.ContainsFunc(targets, func(target kube.Ref) bool {
				return (target == o.Ref || d.Account != "") && d.Points(target, f.Cluster.TypeOf(target.Kind).Resource) != kube.DoesNotPoint
			}) {
				return d.Ref, stored.Revision, true
			}
		}
	}
	return kube.Ref{}, 0, false
}

// IsSpareClaim reports whether one StatefulSet of the release made the claim, and has no pod for it: neither as it is,
// nor as any current revision has it.
func (f *Facts) IsSpareClaim(o *kube.Object) bool {
	if o.Kind != kube.Claim || !f.setsKnown(o.Namespace) {
		return false
	}
	naming := f.SetsNaming(o)
	if len(naming) != 1 {
		return false
	}
	set := naming[0]
	return set.Live != nil && f.InLatestManifest(set.Live) && !set.Theirs && set.LabelsMatch(o) && set.HasNoPodFor(o.Name) &&
		!slices.ContainsFunc(f.Release.Revisions, func(revision inventory.Revision) bool {
			stored := revision.Manifest[set.Ref].Set
			return revision.Current && stored != nil && !stored.HasNoPodFor(o.Name)
		})
}

// MayHaveShed returns the other releases for which a prune may find something. It needs none of their earlier revisions.
func (f *Facts) MayHaveShed() sets.Set[*inventory.Inventory] {
	found, withStrayHook := sets.New[*inventory.Inventory](), sets.New[string]()
	suspect := func(o *kube.Object) {
		id, _ := o.HelmRelease()
		for _, other := range f.Others.named(id.Name) {
			if other.Namespace == id.Namespace && (o.Kind == kube.StatefulSet || !other.Lists(o.Ref)) {
				found.Insert(other)
			}
		}
	}
	for o := range f.Cluster.All() {
		switch {
		case o.Kind == kube.Claim && f.setsKnown(o.Namespace):
			for _, set := range f.SetsNaming(o) {
				if set.Live != nil && set.HasNoPodFor(o.Name) {
					suspect(set.Live)
				}
			}
		case kube.Runs(o.Kind) && len(o.Owners) == 0 && o.Annotated(track.HelmHook) && f.Others.ThatLists(o.Ref) == nil:
			withStrayHook.Insert(o.Namespace)
		}
		if len(o.Owners) == 0 && !kube.CopiesMarks(o) && (o.Kind != kube.StatefulSet || f.Others.ThatLists(o.Ref) == nil) {
			suspect(o)
		}
	}
	for _, other := range f.Others.All() {
		// What a release lists here includes its failed revisions, which stay failed when a later one is deployed.
		if other.Records.Len() > 1 || (other.Revision > 1 && withStrayHook.Has(other.Namespace)) {
			found.Insert(other)
		}
	}
	return found
}
