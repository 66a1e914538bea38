package plan

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Memory is what one plan of a run leaves for the next. The cluster cannot tell it: once an owner has
// gone, nothing on its dependents need say whose it was.
type Memory struct {
	Traced       map[types.UID]Trace
	CreatedHooks map[types.UID]CreatedHook

	kept       map[types.UID]Objection // why each object was last listed as kept
	orphaned   sets.Set[types.UID]     // the dependents of owners that go without them
	leases     sets.Set[types.UID]     // those whose holder has been a pod that goes
	collateral map[types.UID]*Object   // what --allow-collateral gives up, and the CRD or Namespace that takes it
	signsSeen  ownSigns
	hadPods    bool      // a plan has had pods that go
	podsEnded  time.Time // when a plan first had none any more

	indexedOthers    []*Inventory
	othersReferences references // what those refer to
}

func newMemory() Memory {
	return Memory{
		Traced: map[types.UID]Trace{}, CreatedHooks: map[types.UID]CreatedHook{},
		kept: map[types.UID]Objection{}, orphaned: sets.New[types.UID](), leases: sets.New[types.UID](),
		collateral: map[types.UID]*Object{},
	}
}

// Trace records that an earlier plan, or an interrupted run, meant to remove an object. It outlives
// the object, so that what the object leaves behind can still be tied to the release.
type Trace struct {
	Ref       Ref
	Proof     Proof
	Set       *ClaimSet
	TheirSet  bool      // the claims of Set are another release's
	Seen      time.Time // when a plan last had it
	Sent      bool      // tidy has deleted it
	Conflicts int       // writes that failed because it had changed, while its proof stayed the same
	Journaled bool      // an interrupted run left the UID in the record, and nothing more may be known
}

// CreatedHook is an object that one of this run's delete hooks has created.
type CreatedHook struct {
	// Expired is true once the hook has ended in a way for which its policy deletes it.
	Expired bool
}

// NoteSent records that the API server has accepted a write to the object.
func (m *Memory) NoteSent(uid types.UID) {
	if trace, traced := m.Traced[uid]; traced {
		trace.Sent = true
		m.Traced[uid] = trace
	}
}

// NoteConflict records that a write failed because the object had changed.
func (m *Memory) NoteConflict(uid types.UID) {
	if trace, traced := m.Traced[uid]; traced {
		trace.Conflicts++
		m.Traced[uid] = trace
	}
}

// Remember updates the world's memory from the plan, which must have been made of that world.
// Collateral is not traced: what other people's objects own is no more the release's than they are.
func (p *Plan) Remember() {
	planner := p.planner
	planner.signsSeen = planner.ownSigns()
	for uid, o := range planner.Objects {
		verdict, trace := p.Verdict(uid), planner.Traced[uid]
		if verdict != nil && verdict.Going() && verdict.Proof != ProofCollateral {
			if trace.Proof != verdict.Proof {
				trace.Conflicts = 0
			}
			trace.Ref, trace.Proof, trace.Set, trace.TheirSet = o.Ref, verdict.Proof, o.Set, planner.theirSet(o)
			trace.Seen = planner.Now
			planner.Traced[uid] = trace
		} else if !trace.Journaled {
			delete(planner.Traced, uid)
		}
		if delete(planner.kept, uid); verdict != nil && verdict.Fate == Kept {
			planner.kept[uid] = verdict.Objection
		}
		if (verdict == nil || !verdict.Going()) && slices.ContainsFunc(o.Owners, planner.goesWithoutDependents) {
			planner.orphaned.Insert(uid)
		}
	}
	for _, v := range p.Verdicts {
		if note := planner.noteOn(v); note != "" {
			planner.Traced[note] = Trace{Journaled: true}
		}
		if v.Proof == ProofLease {
			planner.leases.Insert(v.UID)
		}
	}
	for uid, container := range planner.takenBy {
		if planner.givesUp(container) {
			planner.collateral[uid] = container
		}
	}
	planner.rememberPods()
}

// noteOn returns a fact about the object that will not be visible later, spelt as a UID so that the journal can hold it.
func (p *planner) noteOn(v *Verdict) types.UID {
	if v.Proof == ProofLease && v.Spec != nil && v.Spec.Lock != nil && v.Spec.Lock.Holder != "" {
		return holderNote(v.Object)
	}
	if p.ownSigns().annotated == Yes && lostItsAnnotations(p, v.Object) {
		return detachedNote(v.Object)
	}
	return v.note
}

// rememberPods notes when the last of the pods that go was found to have ended.
func (p *planner) rememberPods() {
	switch {
	case p.somePodGoes():
		p.hadPods, p.podsEnded = true, time.Time{}
	case p.hadPods && p.podsEnded.IsZero():
		p.podsEnded = p.Now
	}
}

// orphanNote is journaled for an object that an orphan finalizer sets free, which leaves no sign on it.
func orphanNote(uid types.UID) types.UID { return uid + "/orphaned" }

func (p *planner) goesWithoutDependents(owner Owner) bool {
	verdict := p.verdicts[owner.UID]
	return verdict != nil && verdict.Going() && p.shields(verdict.Object)
}

// Untraceable returns the UIDs that the journal must hold, because a later run could not otherwise
// tie some going object to the release again. They are:
//   - owners whose dependents have no firm lead, or would be guarded if they were merely dangling;
//   - owners whose kind will no longer be served;
//   - the claims of StatefulSets that no manifest lists;
//   - objects that were created again under a manifest's name;
//   - Leases and generated objects, whose proofs rest on other objects, and what noteOn says of them.
//
// It also returns an orphanNote for each object that a later run must not take for a leftover, and the collateralNotes.
func (p *Plan) Untraceable() sets.Set[types.UID] {
	planner, uids := p.planner, p.collateralNotes()
	if planner.Cascade != metav1.DeletePropagationOrphan { // the journal holds that as it is
		for uid := range planner.orphaned {
			uids.Insert(orphanNote(uid))
		}
	}
	unlisted := func(set statefulSet) bool { return !planner.Release.Lists(set.ref) }
	for _, v := range p.Verdicts {
		if v.Proof == ProofClaim || (v.Kind == Claim && v.Reason == ReasonData) {
			if _, ok := planner.setOf(v.Object, unlisted); ok {
				uids.Insert(v.UID)
			}
		}
		if v.Proof == ProofRecreated || v.Proof == ProofLease || v.Proof == ProofGenerated {
			uids.Insert(v.UID)
		}
		if note := planner.noteOn(v); note != "" {
			uids.Insert(note)
		}
		if !v.Going() || len(v.Owners) == 0 {
			continue
		}
		led := leadTo(planner, v.Object) == firm && !planner.guardedIfDangling(v)
		for _, owner := range v.Owners {
			_, found := planner.locate(v.Object, owner)
			if (!led || !found || planner.definitionGoes(owner.Kind)) && (planner.goes(owner.UID) || planner.traced(owner.UID)) {
				uids.Insert(owner.UID)
			}
		}
	}
	return uids
}

// guardedIfDangling asks the guards on behalf of a later run. Their questions are that run's to answer.
func (p *planner) guardedIfDangling(v *Verdict) bool {
	later := *p
	later.questions = newQuestions()
	_, guarded := later.checkGuards(v.Object, v.Proof)
	if !guarded && v.Proof == ProofDescendant {
		_, guarded = later.checkGuards(v.Object, ProofDangling)
	}
	return guarded
}

func (p *planner) definitionGoes(kind Kind) bool {
	definition := p.byRef[Ref{Kind: CRD, Name: p.Types[kind].Resource}]
	return definition != nil && p.goes(definition.UID)
}
