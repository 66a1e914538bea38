package facts

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// This file is about what a release has left that has no record any more.

// MarkedForRelease reports whether the object has a mark for the release in hand or, in a run about none, for any.
func (f *Facts) MarkedForRelease(o *kube.Object) bool {
	return o.Left != nil && o.Kind != kube.Namespace &&
		(f.Release.Evidence == Nothing || (o.Left.Release.Name == f.Release.Name && f.Release.LivesIn(o.Left.Release.Namespace)))
}

// MarkHolds tells whether there is such a mark, and its release is not installed. The records of one namespace show that.
func (f *Facts) MarkHolds(o *kube.Object) kube.Fact {
	switch {
	case !f.MarkedForRelease(o):
		return kube.No
	case !f.Others.Read(o.Left.RecordNamespace):
		return kube.Unknown
	}
	return kube.Known(!f.Others.Installed(o.Left.Release))
}

// Installed reports whether a release that has been seen is, or may be, that one. With no namespace, any of that name is.
func (o *Others) Installed(id kube.ReleaseID) bool {
	return slices.ContainsFunc(o.named(id.Name), func(other *inventory.Inventory) bool { return id.MayBe(other.ReleaseID) || other.Corrupt })
}

// isGone reports whether the release of which the object bears a sign is not installed, and nothing asks for it. Under Flux
// a record can be in any namespace, and only its content says where the release is.
func (f *Facts) isGone(id kube.ReleaseID, o *kube.Object) bool {
	return !f.Others.Installed(id) && f.Others.AllRead() && !f.mayBeAskedFor(o, id)
}

// AbandonedByItsRelease reports whether Helm wrote and annotated the object for a release that has gone.
func (f *Facts) AbandonedByItsRelease(o *kube.Object) bool {
	id, _ := o.HelmRelease()
	return id.Name != "" && id.Namespace != "" && len(o.Owners) == 0 && !kube.CopiesMarks(o) && f.HasHelmAsManager(o) && f.isGone(id, o)
}

// labelledFor returns the release that the object's instance label names. A label says nothing of a namespace, so that is
// the object's own. For a cluster-scoped object, it stands for every release of that name.
func labelledFor(o *kube.Object) kube.ReleaseID {
	return kube.ReleaseID{Name: kube.InstanceOf(o), Namespace: o.Namespace}
}

// byLabelOfGoneRelease also rules out that an installed release gives its objects that label. In a run about one release, it must be that one.
func (f *Facts) byLabelOfGoneRelease(o *kube.Object) bool {
	id, tracking := labelledFor(o), kube.TrackingOf(o.Labels)
	_, annotated := o.HelmRelease()
	switch {
	case id.Name == "", annotated, len(o.Owners) > 0, tracking.Release != "" && tracking.Release != id.Name,
		tracking.Namespace != "" && id.Namespace != "" && tracking.Namespace != id.Namespace,
		f.Release.Evidence != Nothing && (id.Name != f.Release.Name || (f.Release.Namespace != "" && f.Release.Namespace != id.Namespace)):
		return false
	}
	return f.isGone(id, o) && !slices.ContainsFunc(f.Others.All(), func(other *inventory.Inventory) bool {
		return (other.Name == id.Name || other.Instances.Has(id.Name)) && (o.Namespace == "" || other.Reaches(o.Namespace))
	})
}

// HookOfGoneRelease returns the release that has left the hook. While its history is kept, a rollback may need the hook.
func (f *Facts) HookOfGoneRelease(o *kube.Object) (kube.ReleaseID, bool) {
	id := labelledFor(o)
	return id, o.Annotated(track.HelmHook) && f.HasHelmAsManager(o) && !f.SuppliedByOthers(o) && f.byLabelOfGoneRelease(o) &&
		!slices.ContainsFunc(f.Cluster.world.Histories, func(history kube.ReleaseID) bool {
			return history.Name == id.Name && (id.MayBe(history) || o.FluxRelease() != "")
		})
}

// ClaimOfGoneRelease returns the release whose StatefulSet made the claim, if no set would mount it any more.
func (f *Facts) ClaimOfGoneRelease(o *kube.Object) (kube.ReleaseID, bool) {
	_, numbered := kube.Ordinal(o.Name)
	return labelledFor(o), o.Kind == kube.Claim && numbered && kube.IsControllerManager(o.CreatedBy) && f.byLabelOfGoneRelease(o) &&
		f.setsKnown(o.Namespace) && !slices.ContainsFunc(f.SetsNaming(o), func(set StatefulSet) bool { return set.Live != nil || set.Theirs })
}

// setsKnown reports whether SetsNaming has every live StatefulSet of the namespace.
func (f *Facts) setsKnown(namespace string) bool {
	scope := kube.Scope{Kind: kube.StatefulSet, Namespace: namespace}
	f.Cluster.Ask(scope)
	known := f.Cluster.Listed(scope)
	for _, set := range f.Cluster.In(scope) { // no early end: each one that is unread leaves its question
		known = f.Cluster.SpecKnown(set) && known
	}
	return known
}
