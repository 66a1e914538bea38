package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

// hook proves a hook that the release has run. Helm puts no release's name on a hook, so the object
// must also look like one, and have Helm as a field manager. A hook with generateName has no stored
// name, so its object must have been created while that hook ran.
func hook(v view, o *Object) (Proof, bool) {
	if _, created := v.createdHook(o.UID); created {
		return ProofHook, true
	}
	stored, named := v.release().Hooks[o.Ref]
	ran := stored.Ran
	if !named {
		stored = v.release().GeneratedHooks[o.generatedRef()]
		ran = slices.ContainsFunc(stored.Runs, func(run Period) bool { return run.includes(o.Created) }) ||
			((stored.PreDelete || stored.PostDelete) && v.traceOf(o.UID).Journaled)
	}
	return ProofHook, ran && looksLikeHook(v, o) && writtenByHelm(v, o)
}

// ProvenByLastRun returns the objects of delete hooks with generateName. The record holds only the time of a hook's last run,
// so the journal must take over as their proof before the hook runs again.
func (p *Plan) ProvenByLastRun() sets.Set[types.UID] {
	uids := sets.New[types.UID]()
	for _, v := range p.Verdicts {
		if stored := p.planner.Release.GeneratedHooks[v.generatedRef()]; v.Proof == ProofHook && (stored.PreDelete || stored.PostDelete) {
			uids.Insert(v.UID)
		}
	}
	return uids
}

// deleteHook proves the object of a delete hook that another program has run. The record that says so may
// have gone before the watcher could read it. One with generateName must be from the time of the uninstall.
func deleteHook(v view, o *Object) (Proof, bool) {
	release := v.release()
	stored, isHook := release.hookOf(o)
	_, named := release.Hooks[o.Ref]
	inTime := named || (!release.UninstallBegan.IsZero() && !o.Created.Before(release.UninstallBegan.Add(-clockSlack)))
	return ProofHook, isHook && (stored.PreDelete || stored.PostDelete) && inTime && release.noOlder(o) && looksLikeHook(v, o) && writtenByHelm(v, o)
}

// looksLikeHook asks for the hook annotation. The items of a List do not have it, because it is on the List.
func looksLikeHook(v view, o *Object) bool {
	_, annotatedForRelease := o.HelmRelease()
	return o.annotated(track.HelmHook) || (v.release().Hooks[o.Ref].ListItem && !annotatedForRelease && writtenByHelm(v, o))
}

// hookPolicy proves what a delete hook's helm.sh/hook-delete-policy removes: an object that this run
// created, once the hook has ended, and an existing object that a due hook replaces. It never covers
// a CRD, which Helm does not delete either, nor an existing object that holds data or other objects.
func hookPolicy(v view, o *Object) (Proof, bool) {
	created, byThisRun := v.createdHook(o.UID)
	if created.Expired {
		return ProofHookPolicy, o.Kind != CRD
	}
	if _, due := v.options().DueHooks[o.Ref]; due && byThisRun && Runs(o.Kind) {
		return ProofHookPolicy, true // the same Job is a pre-delete and a post-delete hook
	}
	if !replacedByDueHook(v, o) {
		return NoProof, false
	}
	if Runs(o.Kind) {
		return ProofHookPolicy, true
	}
	return ProofHook, true // it can serve the hook as it is, so a keep policy holds
}

// replacedByDueHook reports whether before-hook-creation removes the object when its hook runs.
func replacedByDueHook(v view, o *Object) bool {
	return v.options().DueHooks[o.Ref].BeforeCreation && looksLikeHook(v, o) && replaceable(o.Kind)
}

func replaceable(kind Kind) bool { return !holdsData(kind) && !IsContainer(kind) }
