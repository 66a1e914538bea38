package plan

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

var belongsToKept = facts.Objection{Reason: reason.KeepPolicy, Detail: "belongs to an object that helm.sh/resource-policy keeps"}

func staying(o *kube.Object, objection facts.Objection) *Verdict {
	if objection.Blocks {
		return &Verdict{Object: o, Objection: objection, Fate: Blocked}
	}
	return &Verdict{Object: o, Objection: objection}
}

// listKept gives a verdict to each object that has a proof or descends from one, and yet stays.
func (p *planner) listKept() {
	var ours, withKeepPolicy []*kube.Object
	keep := func(o *kube.Object, proof facts.Proof) {
		objection := p.whyKept(rule.Candidate{Object: o, Proof: proof})
		objection.Withheld = proof
		p.verdicts[o.UID] = staying(o, objection)
		if objection.Reason == reason.KeepPolicy && objection.Firm {
			withKeepPolicy = append(withKeepPolicy, o)
		}
	}
	for _, o := range p.related {
		if !p.Run.Goes(o.UID) {
			proof, proven := p.prove(o)
			if !proven {
				continue
			}
			if keep(o, proof); proof.Is(facts.HasRun) {
				continue // the pods of every Job that stays would drown the report
			}
		}
		ours = append(ours, o)
	}
	p.Cluster.Walk(ours, func(o *kube.Object) bool {
		if p.verdicts[o.UID] == nil {
			keep(o, rule.Descendant.Gives)
		}
		return true
	})
	p.Cluster.Walk(withKeepPolicy, func(o *kube.Object) bool {
		if verdict := p.verdicts[o.UID]; verdict != nil && verdict.Reason == reason.LiveOwner {
			verdict.Objection = belongsToKept
		}
		return true
	})
}

// whyKept prefers the objection that no flag can lift.
func (p *planner) whyKept(c rule.Candidate) facts.Objection {
	objection, guarded := p.objection(c)
	if guarded && objection.Firm {
		return objection
	}
	if owned, held := rule.LiveOwner.Keeps(p.Facts, c); held {
		return owned
	}
	if guarded {
		return objection
	}
	return facts.Objection{Reason: reason.LiveOwner, Detail: "has an owner that stays"}
}

// listImpliedDependents lists the Endpoints and tokens of what is kept, which no owner reference leads to.
func (p *planner) listImpliedDependents() {
	for _, o := range p.related {
		if owner := p.Cluster.ImpliedOwner(o); p.verdicts[o.UID] == nil && owner != nil && p.verdicts[owner.UID] != nil {
			p.verdicts[o.UID] = staying(o, facts.Objection{Reason: reason.LiveOwner, Detail: "belongs to " + owner.String() + ", which stays"})
		}
	}
}

// listMentions applies the mode's mentions to the objects that have no verdict yet.
func (p *planner) listMentions() {
	var withKeepPolicy []*kube.Object // of a release that is uninstalled already, so that its manifest is no proof
	for _, mention := range p.mode.Mentions {
		for _, o := range p.related {
			if p.verdicts[o.UID] != nil {
				continue
			}
			if objection, found := mention.Find(p.Facts, o); found {
				if p.verdicts[o.UID] = staying(o, objection); objection.Reason == reason.KeepPolicy {
					withKeepPolicy = append(withKeepPolicy, o)
				}
			}
		}
	}
	p.Cluster.Walk(withKeepPolicy, func(o *kube.Object) bool {
		if p.verdicts[o.UID] == nil {
			p.verdicts[o.UID] = &Verdict{Object: o, Objection: belongsToKept}
		}
		return true
	})
	for _, o := range p.related {
		if p.verdicts[o.UID] == nil && slices.Contains(withKeepPolicy, p.Cluster.ImpliedOwner(o)) {
			p.verdicts[o.UID] = &Verdict{Object: o, Objection: belongsToKept}
		}
	}
}

// listRemembered keeps in the report what an earlier plan listed. An object can lose its tie to the
// release during a run, as a dependent does when it is orphaned.
func (p *planner) listRemembered() {
	for uid, objection := range p.world.Kept {
		o, verdict := p.Cluster.ByUID(uid), p.verdicts[uid]
		if o != nil && (verdict == nil || verdict.Reason == reason.Unproven || verdict.Reason == reason.Orphaned) {
			p.verdicts[uid] = &Verdict{Object: o, Objection: objection}
		}
	}
	for uid, trace := range p.world.Traced {
		if o := p.Cluster.ByUID(uid); o != nil && p.verdicts[uid] == nil && trace.Proof != (facts.Proof{}) {
			p.verdicts[uid] = &Verdict{Object: o, Objection: facts.Objection{
				Reason: reason.Unproven, Detail: "changed during the run, and is no longer tied to the release",
			}}
		}
	}
}
