package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// HookConflict is an object that has, or may have, a due hook's name, and that the hook can neither replace nor use.
type HookConflict struct {
	*Object
	Objection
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
func (p *planner) hookStart(o *Object) (HookStart, Objection) {
	if o == nil {
		return HookCreated, Objection{}
	}
	if o.Deleting() {
		return HookReplaces, Objection{}
	}
	_, byThisRun := p.createdHook(o.UID)
	verdict := p.verdicts[o.UID]
	goes := verdict != nil && verdict.Fate == Goes
	if objection, theirs := otherRelease(p, o, ProofHook); theirs {
		return HookRefused, objection
	}
	if objection, theirs := trackedByDeployer(p, o); theirs && !goes {
		return HookRefused, objection
	}
	switch {
	case !goes && !byThisRun && !looksLikeHook(p, o):
		return HookRefused, Objection{Reason: ReasonUnproven, Detail: "is not a hook, and does not go with the release"}
	case goes && (Runs(o.Kind) || (replaceable(o.Kind) && p.DueHooks[o.Ref].BeforeCreation)):
		return HookReplaces, Objection{}
	case !Runs(o.Kind):
		return HookUsesExisting, Objection{}
	case verdict == nil:
		return HookRefused, Objection{Reason: ReasonUnproven, Detail: "was not made by this release"}
	}
	return HookRefused, verdict.Objection
}

func (p *planner) findHookConflicts() []HookConflict {
	var conflicts []HookConflict
	for _, ref := range slices.SortedFunc(maps.Keys(p.DueHooks), Ref.Compare) {
		if start, objection := p.hookStart(p.byRef[ref]); start == HookRefused {
			conflicts = append(conflicts, HookConflict{p.byRef[ref], objection})
		} else if p.nameUnread(ref) {
			conflicts = append(conflicts, HookConflict{&Object{Ref: ref}, Objection{Reason: ReasonUnproven, Detail: "may exist, and could not be read"}})
		}
	}
	return conflicts
}

// nameUnread reports whether it is unknown if an object of a served kind has the name.
func (p *planner) nameUnread(ref Ref) bool {
	_, served := p.Types[ref.Kind]
	return served && p.byRef[ref] == nil && !p.Complete(ref.Scope()) && !p.ByName.Has(ref.Scope())
}

// HookConflict returns why StartHook refuses.
func (p *Plan) HookConflict(ref Ref) Objection {
	_, objection := p.planner.hookStart(p.planner.byRef[ref])
	return objection
}

// StartHook returns what becomes of one object of a due hook, and the write that is needed now, if any.
func (p *Plan) StartHook(ref Ref) (HookStart, []Step) {
	live := p.planner.byRef[ref]
	start, _ := p.planner.hookStart(live)
	switch start {
	case HookCreated:
		verdict := &Verdict{Object: &Object{Ref: ref}, Proof: ProofHook, Objection: Objection{Reason: ReasonHook}}
		return start, []Step{{Verdict: verdict, Action: Create}}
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
		case verdict.Kind != CRD:
			step := p.planner.newStep(verdict, Delete)
			step.ForHook = true
			steps = append(steps, step)
		}
	}
	return steps
}
