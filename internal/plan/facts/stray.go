package facts

import (
	"cmp"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// This file is about objects that the release may have made, where too little shows that for any proof.

// IsStray reports whether the object is no older than the release, and neither an owner nor Helm accounts for it.
func (r *Release) IsStray(o *kube.Object) bool {
	_, annotated := o.HelmRelease()
	return len(o.Owners) == 0 && r.NoOlder(o) && !annotated && !o.Annotated(track.HelmHook) && !r.Lists(o.Ref) &&
		!kube.IsRecord(o) && !kube.EveryNamespaceHas(o) && o.Kind != kube.Endpoints && o.Kind != kube.Namespace
}

// NamesAndMayCreate reports whether the release mounts or names the object, and has a ServiceAccount that may have created it.
func (f *Facts) NamesAndMayCreate(o *kube.Object) bool {
	create := kube.Request{Verbs: []string{"create"}, Resource: f.Cluster.TypeOf(o.Kind).Resource, Namespace: o.Namespace, Name: o.Name}
	return slices.ContainsFunc(f.Release.Stored(), func(d kube.Described) bool { return f.points(d, o) == kube.PointsAt }) &&
		f.May(create, f.Release.Accounts()...) == kube.Yes
}

// StatusThatNames returns a custom resource of the latest manifest whose status names the object.
func (f *Facts) StatusThatNames(o *kube.Object) (found *kube.Object) {
	for ref, listing := range f.Release.Manifest {
		if !listing.Latest || !kube.Custom(ref.Kind) {
			continue
		}
		live := f.Cluster.ByName(ref)
		if live == nil || !f.Cluster.SpecKnown(live) || (found != nil && found.Compare(ref) < 0) {
			continue
		}
		beside := o.Namespace == "" || o.Namespace == cmp.Or(ref.Namespace, f.Release.Namespace)
		if names := live.Spec.StatusNames; (beside && slices.Contains(names, o.Name)) || slices.Contains(names, o.Namespace+"/"+o.Name) {
			found = live
		}
	}
	return found
}

// LookForCopiesOf asks for the objects in other namespaces that have the kind and name of this one.
func (c *Cluster) LookForCopiesOf(o *kube.Object) {
	if o.Namespace != "" && !c.Listed(kube.Scope{Kind: o.Kind}) {
		c.questions.Names.Insert(kube.Ref{Kind: o.Kind, Name: o.Name})
	}
}

// GeneratedOriginalOf returns an object in another namespace that the release has made, and that has this one's name and writer.
func (f *Facts) GeneratedOriginalOf(o *kube.Object) *kube.Object {
	writers := kube.ProgramsOf(o)
	for namespace := range f.Cluster.world.listings[o.Kind] {
		original := f.Cluster.ByName(kube.Ref{Kind: o.Kind, Namespace: namespace, Name: o.Name})
		if original != nil && original != o && len(writers) > 0 && slices.Equal(kube.ProgramsOf(original), writers) &&
			f.MayBeGenerated(original) && f.DoubtAboutGenerated(original) == "" {
			return original
		}
	}
	return nil
}
