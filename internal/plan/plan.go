// Package plan decides what may be deleted. It is pure: objects go in and verdicts come out.
//
// An object goes when a proof ties it to the task and no guard objects. Each proof and each guard
// has a file. A rule that lacks a fact assumes the answer that deletes less, and leaves a question
// for the caller, who may answer it in the World and plan again.
package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Fate is what becomes of an object.
type Fate int

const (
	// Kept objects stay, and do not count against a clean result.
	Kept Fate = iota
	// Goes is for tidy to delete, unless the collector is quicker.
	Goes
	// Taken objects go with their owner, Namespace or CRD, but tidy never deletes one itself.
	Taken
	// Blocked objects should go, but only a flag allows it.
	Blocked
)

// Verdict is the plan for one object.
type Verdict struct {
	*Object
	Objection // for an object that goes, Reason is the proof
	Fate      Fate
	Stage     Stage
}

// Going reports whether the object is expected to disappear.
func (v *Verdict) Going() bool { return v.Fate == Goes || v.Fate == Taken }

// Questions are the facts whose absence made a rule hold back.
type Questions struct {
	Owners   sets.Set[Sought] // is this owner gone?
	Scopes   sets.Set[Scope]  // what is in this listing?
	Mounts   sets.Set[string] // which claims do this namespace's pods mount?
	Releases bool             // what do the installed releases list?
}

// Plan holds a verdict for every object that the task concerns.
type Plan struct {
	Verdicts   []*Verdict // ordered by Ref
	Collateral []Collateral
	Questions  Questions

	planner *planner
}

// A proof says why an object is the task's to delete.
type proof func(*planner, *Object) (Reason, bool)

// A guard says why an object with that proof must stay all the same.
type guard func(*planner, *Object, Reason) (Objection, bool)

type planner struct {
	Task
	*World
	*index
	proofs    []proof
	guards    []guard
	going     map[types.UID]Reason
	verdicts  map[types.UID]*Verdict
	questions Questions
}

// Make plans the task.
func Make(task Task, world *World) *Plan {
	p := &planner{
		Task: task, World: world, index: newIndex(world),
		proofs: task.proofs(), guards: task.guards(), verdicts: map[types.UID]*Verdict{},
		questions: Questions{Owners: sets.New[Sought](), Scopes: sets.New[Scope](), Mounts: sets.New[string]()},
	}
	p.settle()
	for uid, reason := range p.going {
		p.verdicts[uid] = p.goingVerdict(p.Objects[uid], reason)
	}
	p.listKept()
	p.listCompanions()
	p.listDeadBackends()
	p.listLeads()
	collateral := p.findCollateral()
	p.assignStages(collateral)

	verdicts := slices.SortedFunc(maps.Values(p.verdicts), func(a, b *Verdict) int { return a.Compare(b.Ref) })
	return &Plan{Verdicts: verdicts, Collateral: collateral, Questions: p.questions, planner: p}
}

// Verdict returns the plan for an object, or nil if the task does not concern it.
func (p *Plan) Verdict(uid types.UID) *Verdict { return p.planner.verdicts[uid] }

func (p *planner) prove(o *Object) (Reason, bool) {
	for _, proof := range p.proofs {
		if reason, ok := proof(p, o); ok {
			return reason, !p.Closed || reason == ReasonDescendant || p.traced(o.UID)
		}
	}
	return "", false
}

func (p *planner) object(o *Object, proof Reason) (Objection, bool) {
	for _, guard := range p.guards {
		if objection, ok := guard(p, o, proof); ok {
			return objection, true
		}
	}
	return Objection{}, false
}

func (p *planner) goes(uid types.UID) bool {
	_, going := p.going[uid]
	return going
}

func (p *planner) traced(uid types.UID) bool {
	_, traced := p.Traced[uid]
	return traced
}

// underway reports whether tidy has already deleted the object, so that no guard can save it.
func (p *planner) underway(o *Object) bool { return o.Deleting() && p.Traced[o.UID].Sent }

// goingVerdict leaves to the collector an object that someone has claimed in so many words.
func (p *planner) goingVerdict(o *Object, proof Reason) *Verdict {
	verdict := &Verdict{Object: o, Fate: Goes, Objection: Objection{Reason: proof}}
	if p.underway(o) {
		return verdict
	}
	objection, guarded := p.object(o, proof)
	if !guarded {
		return verdict
	}
	verdict.Detail = "goes with its owner, although it " + objection.Detail
	if objection.Reason == ReasonKeepPolicy || objection.Reason == ReasonOtherRelease {
		verdict.Fate = Taken
	}
	return verdict
}
