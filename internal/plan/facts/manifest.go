package facts

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// InLatestManifest reports whether the latest manifest lists the object, and Helm made it. A name alone is not enough:
// after a failed install, for example, someone else may have created an object of that name. So it needs Helm's
// annotations, for whichever release. Helm as a field manager will do only if none of the release's objects has them.
func (f *Facts) InLatestManifest(o *kube.Object) bool {
	return f.Release.Manifest[o.Ref].Latest && !f.TookFreedName(o) &&
		(f.Release.AnnotatedOn(o) || f.Release.AnnotatedForOther(o) || (f.WrittenByHelm(o) && !f.Detached(o)))
}

// TookFreedName reports whether the object is newer than the uninstall of the one that the manifest listed. It may have
// that one's annotations all the same, as a restored copy does.
func (f *Facts) TookFreedName(o *kube.Object) bool {
	return (f.Run.NameWasFreed(o.Ref) && !o.Placeholder()) || f.Release.UninstallBeganBefore(o)
}

// Detached reports whether an object that lacks Helm's annotations may have been taken out of the release on purpose. An
// aggregated API that gives an object no UID may not store annotations either.
func (f *Facts) Detached(o *kube.Object) bool {
	return !o.Placeholder() && (f.Signs().withAnnotations != kube.No || f.Run.Noted(Note{UID: o.UID, Kind: Detached}))
}

// LostItsAnnotations reports whether being detached is all that keeps the object from a proof.
func (f *Facts) LostItsAnnotations(o *kube.Object) bool {
	return !f.InLatestManifest(o) && f.Release.Manifest[o.Ref].Latest && !f.TookFreedName(o) && f.WrittenByHelm(o)
}

// WasDetached is LostItsAnnotations, once that has been seen to set the object apart from the release's others.
func (f *Facts) WasDetached(o *kube.Object) bool {
	return f.Signs().withAnnotations == kube.Yes && f.LostItsAnnotations(o)
}

// HasKeepPolicy reports whether the object has helm.sh/resource-policy, live or stored. Like Helm, it takes any value.
func (f *Facts) HasKeepPolicy(o *kube.Object) bool {
	hook, isHook := f.Release.HookOf(o)
	return (o.Annotated(track.HelmResourcePolicy) && !kube.InheritsAnnotations(o)) || f.Release.Manifest[o.Ref].Keep || (isHook && hook.Keep)
}
