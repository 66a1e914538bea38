package facts

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// IsHookThatRan reports whether the object is a hook that the release has run. Helm puts no release's name on a hook, so the object
// must also look like one, and have Helm as a field manager. A hook with generateName has no stored
// name, so its object must have been created while that hook ran.
func (f *Facts) IsHookThatRan(o *kube.Object) bool {
	if _, created := f.Run.CreatedHook(o.UID); created {
		return true
	}
	stored, named := f.Release.Hooks[o.Ref]
	ran := stored.Ran
	if !named {
		stored = f.Release.GeneratedHooks[o.GeneratedRef()]
		ran = slices.ContainsFunc(stored.Runs, func(run inventory.Period) bool { return run.Includes(o.Created) }) ||
			((stored.PreDelete || stored.PostDelete) && f.Run.Trace(o.UID).Journaled)
	}
	return ran && f.LooksLikeHook(o) && f.WrittenByHelm(o)
}

// LooksLikeHook asks for the hook annotation. The items of a List do not have it, because it is on the List.
func (f *Facts) LooksLikeHook(o *kube.Object) bool {
	_, annotatedForRelease := o.HelmRelease()
	return o.Annotated(track.HelmHook) || (f.Release.Hooks[o.Ref].ListItem && !annotatedForRelease && f.WrittenByHelm(o))
}

// ReplacedByDueHook reports whether before-hook-creation removes the object when its hook runs.
func (f *Facts) ReplacedByDueHook(o *kube.Object) bool {
	return f.Run.DueHooks[o.Ref].BeforeCreation && f.LooksLikeHook(o) && Replaceable(o.Kind)
}

func Replaceable(kind kube.Kind) bool { return !kube.HoldsData(kind) && !kube.IsContainer(kind) }
