package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// HookConflict is an object that has, or may have, a due hook's name, and that the hook can neither replace nor use.
type HookConflict struct {
	*kube.Object
	facts.Objection
}

// HookStart is what becomes of one object of a due hook.
type HookStart int

const (
	// HookCreated means that nothing has the object's name, so it is created.
	HookCreated HookStart = iota
	// HookReplaces means that the existing object has to go first.
	HookReplaces
	// HookUsesExisting means that the existing object is left as it is, and counts as created.
	HookUsesExisting
	// HookRefused means that the existing object is a conflict.
	HookRefused
)

// hookStart decides on the live object that has a due hook's name. A Job or Pod cannot be left as it
// is, because the hook would then count as run without having run.
func (p *planner) hookStart(o *kube.Object) (HookStart, facts.Objection) {
	if o == nil {
		return HookCreated, facts.Objection{}
	}
	if o.Deleting() {
		return HookReplaces, facts.Objection{}
	}
	_, byThisRun := p.Run.CreatedHook(o.UID)
	verdict := p.verdicts[o.UID]
	goes := verdict != nil && verdict.Fate == Goes
	if objection, theirs := rule.FirstObjection(p.Facts, rule.Candidate{Object: o, Proof: rule.Hook.Gives}, rule.AgainstReplacing...); theirs {
		return HookRefused, objection
	}
	if objection, theirs := p.TrackedByDeployer(o); theirs && !goes {
		return HookRefused, objection
	}
	switch {
	case !goes && !byThisRun && !p.LooksLikeHook(o):
		return HookRefused, facts.Objection{Reason: reason.Unproven, Detail: "is not a hook, and does not go with the release"}
	case goes && (kube.Runs(o.Kind) || (facts.Replaceable(o.Kind) && p.Run.DueHooks[o.Ref].BeforeCreation)):
		return HookReplaces, facts.Objection{}
	case !kube.Runs(o.Kind):
		return HookUsesExisting, facts.Objection{}
	case verdict == nil:
		return HookRefused, facts.Objection{Reason: reason.Unproven, Detail: "was not made by this release"}
	}
	return HookRefused, verdict.Objection
}

func (p *planner) findHookConflicts() []HookConflict {
	var conflicts []HookConflict
	for _, ref := range slices.SortedFunc(maps.Keys(p.Run.DueHooks), kube.Ref.Compare) {
		if start, objection := p.hookStart(p.Cluster.ByName(ref)); start == HookRefused {
			conflicts = append(conflicts, HookConflict{p.Cluster.ByName(ref), objection})
		} else if p.Cluster.NameUnread(ref) {
			conflicts = append(conflicts, HookConflict{&kube.Object{Ref: ref}, facts.Objection{Reason: reason.Unproven, Detail: "may exist, and could not be read"}})
		}
	}
	return conflicts
}

// HookConflict returns why StartHook refuses.
func (p *Plan) HookConflict(ref kube.Ref) facts.Objection {
	_, objection := p.planner.hookStart(p.planner.Cluster.ByName(ref))
	return objection
}

// StartHook returns what becomes of one object of a due hook, and the write that is needed now, if any.
func (p *Plan) StartHook(ref kube.Ref, manifest *unstructured.Unstructured) (HookStart, []Step) {
	live := p.planner.Cluster.ByName(ref)
	start, _ := p.planner.hookStart(live)
	switch start {
	case HookCreated:
		verdict := &Verdict{Object: &kube.Object{Ref: ref}, Proof: rule.Hook.Gives, Objection: facts.Objection{Reason: reason.Hook}}
		return start, []Step{{verdict: *verdict, write: Write{Action: Create, Target: ref, Manifest: manifest.DeepCopy()}}}
	case HookReplaces:
		return start, p.DeleteHooks(live.UID)
	}
	return start, nil
}

// DeleteHooks returns the writes that remove these hook objects now, ahead of their stage. It leaves
// out those that the plan keeps. Like Helm, it deletes hooks in the background whatever the cascade.
func (p *Plan) DeleteHooks(uids ...types.UID) []Step {
	var steps []Step
	for _, uid := range uids {
		switch verdict := p.Verdict(uid); {
		case verdict == nil || verdict.Fate != Goes:
		case verdict.Deleting():
			if step, ok := p.planner.cure(verdict); ok {
				steps = append(steps, step)
			}
		case verdict.Kind != kube.CRD:
			step := p.planner.newStep(verdict, Delete)
			step.forHook = true
			steps = append(steps, step)
		}
	}
	return steps
}

// PostDeleteHookMayLift reports whether a post-delete hook has the right to lift the finalizer that the
// object waits for. Some charts remove their operator's finalizers in that way.
func (p *Plan) PostDeleteHookMayLift(o *kube.Object) bool {
	planner := p.planner
	update := kube.Request{Verbs: kube.UpdateVerbs, Resource: planner.Cluster.Served()[o.Kind].Resource, Namespace: o.Namespace}
	return slices.ContainsFunc(planner.Release.Stored(), func(d kube.Described) bool {
		hook, named := planner.Release.Hooks[d.Ref]
		if !named {
			hook = planner.Release.GeneratedHooks[d.Ref]
		}
		if !hook.PostDelete || d.Account == "" {
			return false
		}
		return planner.Release.Rights().Allow(update, d.RunsAs()) != kube.No
	})
}
