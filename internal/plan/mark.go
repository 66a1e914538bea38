package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Marks returns the steps that mark what this plan keeps, and --delete-all would take. It may leave questions.
func (p *Plan) Marks() (steps []Step) {
	planner := p.planner
	kept := slices.DeleteFunc(slices.Clone(p.Verdicts), func(v *Verdict) bool { return !planner.mayMark(v) })
	if len(kept) == 0 || planner.mode.MarksBy == nil || planner.Release.Namespace == "" {
		return nil
	}
	// What showed the release to have made an object may have gone by now, so the plans that had the proof vouch for it.
	traces := map[types.UID]facts.Trace{}
	for _, v := range kept {
		traces[v.UID] = facts.Trace{Ref: v.Ref, Proof: v.Withheld}
	}
	world, mode := planner.world.Supposing(traces), *planner.mode
	mode.Guards = mode.MarksBy
	planWith := func(flags optin.Flags) *Plan {
		supposed := Make(Task{Mode: &mode, Release: planner.Release.Inventory, Options: planner.Run.With(flags)}, world)
		p.Questions.Add(supposed.Questions)
		return supposed
	}
	all, needs := planWith(kube.MarkedFlags), map[types.UID]optin.Flags{}
	for _, flag := range []optin.Flags{optin.Generated, optin.CRDs, optin.Data, optin.All} {
		without := planWith(kube.MarkedFlags &^ flag)
		for _, v := range kept {
			if all.deletes(v.UID) && !without.deletes(v.UID) {
				needs[v.UID] |= flag
			}
		}
	}
	for _, v := range kept {
		if v.Kind == kube.CRD && all.deletes(v.UID) && needs[v.UID] == 0 { // the watcher has kept it, and no sweep takes one unasked
			needs[v.UID] = optin.CRDs
		}
		if needs[v.UID] != 0 && !planner.hasMark(v.Object, needs[v.UID]) {
			steps = append(steps, planner.markStep(v, all.Verdict(v.UID).Proof, needs[v.UID]))
		}
	}
	return steps
}

func (p *Plan) deletes(uid types.UID) bool {
	return p.Verdict(uid) != nil && p.Verdict(uid).Fate == Goes
}

// mayMark leaves out a dependent that would go with its marked owner, unless it is storage, which a scan has to count.
func (p *planner) mayMark(v *Verdict) bool {
	if v.Fate != Kept || v.Withheld == (facts.Proof{}) || v.Withheld.Is(facts.Marked) || v.Kind == kube.Namespace || v.Placeholder() || v.Deleting() {
		return false
	}
	if v.Withheld.Is(facts.FollowsOwner) && len(p.Cluster.LiveOwners(v.Object)) > 0 {
		return kube.IsStorage(v.Kind) && v.Reason != reason.KeepPolicy
	}
	return v.flagMayRemove()
}

// flagMayRemove includes an object that is kept for the sake of another, which a flag may remove with it.
func (v *Verdict) flagMayRemove() bool {
	return v.Flags.Has(kube.MarkedFlags) || v.Reason == reason.Shared || v.Reason == reason.InUse || v.Reason == reason.LiveOwner ||
		(v.Kind == kube.CRD && v.Reason != reason.KeepPolicy)
}

// hasMark reports whether an earlier run of this same uninstall has marked the object.
func (p *planner) hasMark(o *kube.Object, needs optin.Flags) bool {
	return p.MarkedForRelease(o) && o.Left.Needs == needs && !o.Left.At.Before(p.Release.Installed)
}

func (p *planner) markStep(v *Verdict, proof facts.Proof, needs optin.Flags) Step {
	left := kube.Left{Release: p.Release.ReleaseID, RecordNamespace: p.Release.StorageNamespace, Proof: proof.Reason, Needs: needs, At: p.Run.Now}
	for _, mark := range v.DeployerMarks() {
		if p.ChartHasMark(v.Object, mark.Mark) || p.IsOwnDeployment(mark.Mark) {
			left.ChartMarks = append(left.ChartMarks, mark.Mark)
		}
	}
	return Step{verdict: *v, write: Write{
		Action: Mark, Target: v.Ref, UID: v.UID, ResourceVersion: v.ResourceVersion, LeftBy: left.Release.Name, Left: left.Annotation(v.UID),
	}}
}

// MarkOn returns the mark by which a later run could remove a kept object, or nil.
func (p *Plan) MarkOn(uid types.UID) *kube.Left {
	v := p.Verdict(uid)
	if v == nil || v.Fate != Kept || !p.planner.MarkedForRelease(v.Object) || !v.flagMayRemove() {
		return nil
	}
	if v.Flags == 0 && (v.Withheld.Is(facts.Marked) || !p.planner.hasMark(v.Object, v.Left.Needs)) {
		return nil // the mark is an earlier uninstall's, and something keeps the object that did not then
	}
	if v.User != nil && (p.Verdict(v.User.UID) == nil || p.Verdict(v.User.UID).Withheld == (facts.Proof{})) {
		return nil // no flag removes a stranger that uses it
	}
	return v.Left
}
