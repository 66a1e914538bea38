package facts

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// MayBeGenerated is enough to list an object.
func (f *Facts) MayBeGenerated(o *kube.Object) bool {
	release := f.Release
	if len(o.Owners) > 0 || !release.NoOlder(o) || !f.WrittenByProgram(o) || release.Lists(o.Ref) || kube.IsRecord(o) || kube.EveryNamespaceHas(o) {
		return false
	}
	return release.HasLabelsOf(o) || slices.ContainsFunc(f.Release.Stored(), func(d kube.Described) bool { return f.points(d, o) == kube.PointsAt })
}

// DoubtAboutGenerated says why such an object is not proven, if it is not.
func (f *Facts) DoubtAboutGenerated(o *kube.Object) string {
	if f.LabelledForAnother(o) {
		return "it has the labels of another release"
	}
	// What showed an earlier plan that the release made it may have been deleted since.
	if trace := f.Run.Trace(o.UID); trace.Proof.Reason == reason.Generated || trace.Journaled {
		return ""
	}
	return f.DoubtAboutAuthor(o)
}

// LabelledForAnother reports whether the object has another release's instance label, tracking label or selector.
func (f *Facts) LabelledForAnother(o *kube.Object) bool {
	release := f.Release
	if slices.ContainsFunc([]string{kube.InstanceOf(o), kube.TrackingOf(o.Labels).Release}, func(name string) bool {
		return name != "" && name != release.Name && !release.Instances.Has(name)
	}) {
		return true
	}
	f.Others.Read(o.Namespace) // if they cannot be read, the guard unreadRecords keeps it
	return slices.ContainsFunc(f.Others.All(), func(other *inventory.Inventory) bool { return other.HasSelectorOf(o) })
}

// LookWherePointed asks for the listings of the other namespaces that the release's arguments name, as
// --service=kube-system/kubelet does. Most words with a slash name no namespace, and cost nothing.
func (f *Facts) LookWherePointed() {
	for _, d := range f.Release.Stored() {
		for _, word := range d.Words {
			if word.Namespace != "" && f.Cluster.ByName(kube.Ref{Kind: kube.Namespace, Name: word.Namespace}) != nil {
				for _, kind := range kube.NamedByBareWord {
					f.Cluster.Ask(kube.Scope{Kind: kind, Namespace: word.Namespace})
				}
			}
		}
	}
}
