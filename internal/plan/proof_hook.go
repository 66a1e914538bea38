package plan

import "github.com/helm-tidy/helm-tidy/internal/track"

// hook proves a hook that the release has run. Helm puts no owner on hooks, so the hook annotation
// is all that tells one from a stranger of the same name.
func hook(p *planner, o *Object) (Reason, bool) {
	return ReasonHook, p.Release.Hooks[o.Ref].Ran && o.annotated(track.HelmHook)
}

// Replaceable returns why a delete hook of the release must not replace the live object that has its name.
func Replaceable(task Task, world *World, o *Object) (Objection, bool) {
	p := &planner{Task: task, World: world, index: newIndex(&World{Others: world.Others})}
	if objection, other := otherRelease(p, o, ReasonHook); other {
		return objection, false
	}
	if o.annotated(track.HelmHook) {
		return Objection{}, true
	}
	if _, listed := manifest(p, o); !listed {
		return Objection{Reason: ReasonUnproven, Detail: "is not a hook, and not in the release's manifest"}, false
	}
	objection, pinned := keepPolicy(p, o, ReasonManifest)
	return objection, !pinned
}
