package rule

import (
	"maps"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// NotUninstalled asks that nothing of the latest manifest lives on, and for some sign of an uninstall.
//
// An object that cannot be read may live on. That is tolerated only away from the record's namespace, and if another
// object has gone, so that a watcher with rights in one namespace can finish a chart that has a ClusterRole.
var NotUninstalled = DoubtRule{
	Name: "NotUninstalled",
	Doc:  "An object of the last manifest lives on or cannot be looked for, or nothing shows that there was an uninstall.",
	Finds: func(f *facts.Facts) *Doubt {
		release := f.Release
		var kept *kube.Object
		var unread *kube.Ref
		someGone := false
		for _, ref := range slices.SortedFunc(maps.Keys(release.Manifest), kube.Ref.Compare) {
			switch o := f.Cluster.ByName(ref); {
			case !release.Manifest[ref].Latest:
			case o == nil && !f.Cluster.Complete(ref.Namespace, ref.Kind) && !f.Cluster.TypeOf(ref.Kind).ByName:
				if unread == nil || ref.Namespace == release.StorageNamespace {
					unread = &ref
				}
			case o == nil, o.Deleting():
				someGone = true
			case f.HasKeepPolicy(o), kube.HoldsData(o.Kind) && release.AnnotatedOn(o): // `helm tidy uninstall` keeps data
				kept = o
			case livesOn(f, o):
				return &Doubt{Cause: LivesOn, Detail: o.Qualified() + " lives on", Object: o}
			}
		}
		if o := ofUnseenRevision(f); o != nil {
			return &Doubt{Cause: LivesOn, Detail: o.Qualified() + " lives on", Object: o}
		}
		switch {
		case unread != nil && (unread.Namespace == release.StorageNamespace || !someGone):
			return &Doubt{Cause: Unreadable, Detail: unread.Qualified() + " could not be looked for"}
		case !someGone && kept != nil && !f.HasKeepPolicy(kept) && release.UninstallBegan.IsZero():
			return &Doubt{Cause: LivesOn, Detail: kept.Qualified() + " lives on", Object: kept}
		case !someGone && release.UninstallBegan.IsZero():
			return &Doubt{Cause: LivesOn, Detail: "no uninstall was seen, and nothing of its manifest has gone", Object: kept}
		}
		return nil
	},
}

// livesOn judges a live object that has a name from the latest manifest. Unless an uninstall was seen, the
// name is enough: another release may have adopted the object, and be using the hooks' objects too.
func livesOn(f *facts.Facts, o *kube.Object) bool {
	return f.Release.UninstallBegan.IsZero() || f.Release.AnnotatedOn(o) || (f.InLatestManifest(o) && !f.Release.AnnotatedForOther(o))
}

// ofUnseenRevision returns a live object that Helm wrote for the release after the last revision that the
// inventory knows. The manifest that has gone was then not the release's last.
func ofUnseenRevision(f *facts.Facts) (found *kube.Object) {
	release := f.Release
	for o := range f.Cluster.All() {
		if release.AnnotatedOn(o) && !release.Lists(o.Ref) && !o.Deleting() && len(o.Owners) == 0 && f.HasHelmAsManager(o) && !f.HasKeepPolicy(o) &&
			!slices.ContainsFunc(release.Stamped, o.Created.Before) && (found == nil || o.Compare(found.Ref) < 0) {
			found = o
		}
	}
	return found
}
