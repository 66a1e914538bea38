package plan

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Untraceable returns the notes that the journal must hold, because a later run could not otherwise
// tie some going object to the release again. Those are of:
//   - owners whose dependents have no firm lead, or would be guarded if they were merely dangling;
//   - owners whose kind will no longer be served;
//   - the claims of StatefulSets that no manifest lists;
//   - objects that were created again under a manifest's name;
//   - Leases and generated objects, whose proofs rest on other objects, and what noteOn says of them.
//
// It also returns a note for each object that a later run must not take for a leftover, and the collateralNotes.
func (p *Plan) Untraceable() sets.Set[facts.Note] {
	planner, notes := p.planner, p.collateralNotes()
	if planner.Run.Cascade != metav1.DeletePropagationOrphan { // the journal holds that as it is
		for note := range planner.world.Notes {
			if note.Kind == facts.Orphaned {
				notes.Insert(note)
			}
		}
	}
	unlisted := func(set facts.StatefulSet) bool { return !planner.Release.Lists(set.Ref) }
	for _, v := range p.Verdicts {
		if v.Proof.Is(facts.MadeBySet) || (v.Kind == kube.Claim && v.Reason == reason.Data) {
			if _, ok := planner.SetOf(v.Object, unlisted); ok {
				notes.Insert(facts.Note{UID: v.UID})
			}
		}
		if v.Proof.Is(facts.Reappeared | facts.MadeAtRunTime) {
			notes.Insert(facts.Note{UID: v.UID})
		}
		if note := planner.noteOn(v); note.UID != "" {
			notes.Insert(note)
		}
		if !v.Going() || len(v.Owners) == 0 {
			continue
		}
		led := planner.LeadTo(v.Object) == facts.FirmLead && !planner.guardedIfDangling(v)
		for _, owner := range v.Owners {
			_, found := planner.Cluster.Locate(v.Object, owner)
			if (!led || !found || planner.definitionGoes(owner.Kind)) && (planner.Run.Goes(owner.UID) || planner.Run.Traced(owner.UID)) {
				notes.Insert(facts.Note{UID: owner.UID})
			}
		}
	}
	return notes
}

// ProvenByLastRun returns the objects of delete hooks with generateName. The record holds only the time of a hook's last run,
// so the journal must take over as their proof before the hook runs again.
func (p *Plan) ProvenByLastRun() sets.Set[facts.Note] {
	notes := sets.New[facts.Note]()
	for _, v := range p.Verdicts {
		if stored := p.planner.Release.GeneratedHooks[v.GeneratedRef()]; v.Proof.Is(facts.Hook) && !v.Proof.Is(facts.ByDeletePolicy) && (stored.PreDelete || stored.PostDelete) {
			notes.Insert(facts.Note{UID: v.UID})
		}
	}
	return notes
}

// noteOn returns a fact about the object that will not be visible later, or the zero Note.
func (p *planner) noteOn(v *Verdict) facts.Note {
	if v.Proof.Reason == reason.Lease && v.Spec != nil && v.Spec.Lock != nil && v.Spec.Lock.Holder != "" {
		return facts.HolderNote(v.Object)
	}
	if p.WasDetached(v.Object) {
		return facts.Note{UID: v.UID, Kind: facts.Detached}
	}
	return v.Note
}

// guardedIfDangling asks the guards on behalf of a later run. Their questions are that run's to answer.
func (p *planner) guardedIfDangling(v *Verdict) bool {
	later := p.WithoutQuestions()
	_, guarded := rule.FirstObjection(later, v.candidate(), p.mode.Guards...)
	if !guarded && v.Proof.Is(facts.OwnerGoes) {
		_, guarded = rule.FirstObjection(later, rule.Candidate{Object: v.Object, Proof: rule.Dangling.Gives}, p.mode.Guards...)
	}
	return guarded
}

func (p *planner) definitionGoes(kind kube.Kind) bool {
	definition := p.Cluster.ByName(kube.Ref{Kind: kube.CRD, Name: p.Cluster.Served()[kind].Resource})
	return definition != nil && p.Run.Goes(definition.UID)
}
