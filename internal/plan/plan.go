// Package plan decides what may be deleted. It is pure: objects go in, and verdicts and steps come out.
//
// An object goes when a proof ties it to the task and no guard objects. Start at mode.go, which lists
// the rules of each kind of run. A rule that lacks a fact assumes the answer that deletes less, and
// leaves a question for the caller, who may answer it in the World and plan again.
package plan

import (
	"cmp"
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
	// CascadeDeleted objects go with their owner, Namespace or CRD, but tidy never deletes one itself.
	CascadeDeleted
	// Blocked objects should go, but only a flag allows it.
	Blocked
)

// Verdict is the plan for one object.
type Verdict struct {
	*Object
	Objection // for an object that goes, Reason is that of the proof
	Proof     Proof
	Fate      Fate
	Stage     Stage
	Wait      *Wait // set while the object is held back for another's sake
}

// Going reports whether the object is expected to disappear.
func (v *Verdict) Going() bool { return v.Fate == Goes || v.Fate == CascadeDeleted }

// Questions are the facts whose absence made a rule hold back.
type Questions struct {
	Owners  sets.Set[OwnerKey]  // is this owner gone?
	Scopes  sets.Set[Scope]     // what is in this listing?
	Mounts  sets.Set[string]    // which claims do this namespace's pods mount?
	Specs   sets.Set[types.UID] // what is in this object, beyond its metadata?
	Records sets.Set[string]    // what do the releases stored in this namespace list? "" is all
}

func newQuestions() Questions {
	return Questions{
		Owners: sets.New[OwnerKey](), Scopes: sets.New[Scope](), Mounts: sets.New[string](), Specs: sets.New[types.UID](), Records: sets.New[string](),
	}
}

// Plan holds a verdict for every object that the task concerns.
type Plan struct {
	Verdicts   []*Verdict // ordered by Ref
	Collateral []Collateral
	// DataAtRisk is why objects that plain Helm deletes are Blocked for want of --delete-data.
	DataAtRisk []DataAtRisk
	// HookConflicts are the live objects that a due hook can neither replace nor use.
	HookConflicts []HookConflict
	// Doubt, if set, is why nothing of the release may be touched.
	Doubt     *Doubt
	Questions Questions

	planner *planner
}

type planner struct {
	Task
	*World
	*index
	doubt     *Doubt
	going     map[types.UID]Proof
	verdicts  map[types.UID]*Verdict
	takenBy   map[types.UID]*Object      // for each piece of collateral, the CRD or Namespace that takes it
	atRisk    map[types.UID][]DataAtRisk // by the object that would take it
	users     *usage                     // once it is settled what goes
	questions Questions
}

// Make plans the task.
func Make(task Task, world *World) *Plan {
	task.Release = cmp.Or(task.Release, &Inventory{})
	p := &planner{
		Task: task, World: world, index: newIndex(world), verdicts: map[types.UID]*Verdict{}, questions: newQuestions(),
	}
	p.doubt = p.findDoubt()
	p.lookWherePointed()
	p.settle()
	if p.atRisk = p.findDataAtRisk(); len(p.atRisk) > 0 {
		p.settle()
	}
	p.users = p.usageWithout(p.going)
	for uid, proof := range p.going {
		p.verdicts[uid] = p.goingVerdict(p.Objects[uid], proof)
	}
	p.listKept()
	p.listCompanions()
	p.listMentions()
	p.listRemembered()
	collateral := p.findCollateral()
	p.noteBrokenConversions()
	p.assignStages(collateral)
	p.holdBack()
	conflicts := p.findHookConflicts()

	verdicts := slices.SortedFunc(maps.Values(p.verdicts), func(a, b *Verdict) int { return cmp.Or(a.Compare(b.Ref), cmp.Compare(a.UID, b.UID)) })
	risks := slices.Concat(slices.Collect(maps.Values(p.atRisk))...)
	slices.SortFunc(risks, compareRisks)
	return &Plan{
		Verdicts: verdicts, Collateral: collateral, DataAtRisk: risks, HookConflicts: conflicts, Doubt: p.doubt, Questions: p.questions, planner: p,
	}
}

// Verdict returns the plan for an object, or nil if the task does not concern it.
func (p *Plan) Verdict(uid types.UID) *Verdict { return p.planner.verdicts[uid] }

// goingVerdict covers an object that goes although a guard objects, because an exemption applies. If
// someone has marked it to be kept, tidy leaves the deleting to the collector.
func (p *planner) goingVerdict(o *Object, proof Proof) *Verdict {
	verdict := &Verdict{Object: o, Proof: proof, Fate: Goes, Objection: Objection{Reason: proof.Reason()}}
	if alreadyDeleted(p, o) {
		return verdict
	}
	if objection, guarded := p.objection(o, proof); guarded {
		verdict.Detail = "goes with its owner, although it " + objection.Detail
		if objection.marked {
			verdict.Fate = CascadeDeleted
		}
	}
	return verdict
}

// objection is checkGuards with inUse, and so can be asked only once it is settled what goes.
func (p *planner) objection(o *Object, proof Proof) (Objection, bool) {
	if objection, guarded := p.checkGuards(o, proof); guarded {
		return objection, true
	}
	return inUse(p.users, o, proof)
}
