package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// inUse keeps an object that something which stays refers to, and the owner of such an object. Like liveOwner, it is
// applied by settle, because its answer depends on the outcome for other objects.
//
// It does not keep what plain Helm or the collector would delete, except storage: a claim that is in use would only hang.
func inUse(u *usage, o *Object, proof Proof) (Objection, bool) {
	goesAnyway := proof.helmDeletes() || proof.owedByCollector()
	if alreadyDeleted(u, o) || (goesAnyway && (!isStorage(o.Kind) || o.Deleting())) {
		return Objection{}, false
	}
	if found := u.of(o, servesRollback(u, o, proof)); found.Fact != No {
		return found.objection(), true
	}
	for _, dependent := range u.takenWith(o) {
		if listed, ours := manifest(u, dependent); ours && listed.helmDeletes() && !isStorage(dependent.Kind) {
			continue
		}
		if found := u.of(dependent, servesRollback(u, dependent, proof)); found.Fact != No && !goesAnyway {
			objection := ownerOf(dependent, found.objection())
			objection.user = found.user
			return objection, true
		}
	}
	return Objection{}, false
}

func (u use) objection() Objection {
	return Objection{Reason: ReasonInUse, Detail: u.detail, user: u.user}
}

// servesRollback reports whether the history that is kept counts as a user. It does not of what a --delete-* flag names.
func servesRollback(v view, o *Object, proof Proof) bool {
	options := v.options()
	if !options.KeepHistory || options.OnTrial || proof.helmDeletes() || proof == ProofLease || proof == ProofGenerated || proof == ProofRequested {
		return false
	}
	_, isData := isData(v, o, proof, func(*Object) bool { return true })
	return !isData
}

// Use is an object of the latest manifest that goes, as it does under Helm, although somebody else uses it.
type Use struct{ Object, User *Object }

// UsedByOthers returns those objects. It may leave questions.
func (p *Plan) UsedByOthers() []Use {
	u := p.planner.usageWithout(nil)
	u.stays = func(o *Object) bool {
		verdict := p.Verdict(o.UID)
		return !EveryNamespaceHas(o) && (verdict == nil || slices.Contains([]Reason{ReasonOtherRelease, ReasonOtherDeployer, ReasonUnproven}, verdict.Reason))
	}
	var uses []Use
	for _, v := range p.Verdicts {
		if v.Proof == ProofManifest && v.Going() && !v.Deleting() {
			if found := u.amongLive(v.Object, false); found.user != nil {
				uses = append(uses, Use{Object: v.Object, User: found.user})
			}
		}
	}
	return uses
}

// UserScopes returns the listings in which a new user of the steps' objects, or a new claim that they own, would appear.
// No precondition on a delete can notice either.
func (p *Plan) UserScopes(steps []Step) sets.Set[Scope] {
	scopes, u := sets.New[Scope](), p.planner.usageWithout(nil)
	for _, step := range steps {
		if step.Action != Delete || step.AwaitsCollector || step.Deleting() || (step.Proof.helmDeletes() && !isStorage(step.Kind)) || IsContainer(step.Kind) {
			continue
		}
		scopes.Insert(Scope{Kind: Claim, Namespace: step.Namespace})
		for _, target := range u.targets(step.Object) {
			scopes.Insert(userScopes(target)...)
		}
	}
	return scopes
}

// KeepsForHistory reports whether an object is kept that could go once the history is purged.
func (p *Plan) KeepsForHistory() bool {
	return slices.ContainsFunc(p.Verdicts, func(v *Verdict) bool { return v.Reason == ReasonInUse || v.Reason == ReasonData })
}
