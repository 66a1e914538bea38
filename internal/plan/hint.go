package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Hint says whether a report may offer the command that deletes a kept object. Such a command is a write by other
// hands, so it passes the same guards.
type Hint struct {
	Safe bool
	// Objection is why it is not.
	facts.Objection
	// ForGood is true if no flag would lift that: the object's user is not one of those that a flag removes with it.
	ForGood bool
}

// MayHaveHint reports whether the object is kept for want of a flag, a name or a proof.
func (v *Verdict) MayHaveHint() bool {
	return v.Fate == Kept && (v.Flags != 0 || (v.Reason == reason.Unproven && !v.Firm) || v.IsLitter())
}

// IsLitter reports whether a scan has found an object that a sweep by name would take, given its Flags.
func (v *Verdict) IsLitter() bool {
	return v.LeftBy.Name != "" && (v.Flags != 0 || v.Reason == v.Withheld.Reason)
}

// Hints judges each of those objects. It may leave questions.
func (p *Plan) Hints() map[types.UID]Hint {
	hints := map[types.UID]Hint{}
	for _, v := range p.Verdicts {
		if !v.MayHaveHint() {
			continue
		}
		byHand := rule.ByHand(v.Reason == reason.Unproven)
		byHand.Traits |= v.Withheld.Traits & facts.BeyondReplicas
		objection, guarded := rule.FirstObjection(p.planner.Facts, rule.Candidate{Object: v.Object, Proof: byHand}, rule.AgainstHints(v.Flags.Has(optin.Data))...)
		hint := Hint{Safe: !guarded, Objection: objection}
		if guarded && objection.Reason == reason.InUse {
			hint.ForGood = objection.User == nil || !p.planner.flagRemoves(objection.User)
		}
		hints[v.UID] = hint
	}
	return hints
}

// flagRemoves reports whether the object, or an owner of it, is kept for want of a flag.
func (p *planner) flagRemoves(o *kube.Object) bool {
	return slices.ContainsFunc(p.Cluster.Ancestors(o).UnsortedList(), func(uid types.UID) bool {
		return p.verdicts[uid] != nil && (p.verdicts[uid].Flags != 0 || p.verdicts[uid].IsLitter())
	})
}
