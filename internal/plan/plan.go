// Package plan decides what may be deleted. It is pure: facts and rules go in, and verdicts and steps come out.
//
// An object goes when a proof ties it to the task and no guard objects. The rules are in the package rule, and what they
// may know is in the package facts. Where a fact is missing, the plan deletes less and has a question for the caller,
// who may answer it in the World and plan again.
package plan

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
)

// Task is what to plan.
type Task struct {
	Mode    *rule.Mode
	Release *inventory.Inventory // nil if the mode's evidence is nothing
	facts.Options
}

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
	*kube.Object
	facts.Objection // for an object that goes, Reason is that of the proof
	Proof           facts.Proof
	Fate            Fate
	Stage           Stage
	Wait            *Wait // set while the object is held back for another's sake

	exempt bool // it goes although a guard objects
}

// Going reports whether the object is expected to disappear.
func (v *Verdict) Going() bool { return v.Fate == Goes || v.Fate == CascadeDeleted }

// Plan holds a verdict for every object that the task concerns.
type Plan struct {
	Verdicts   []*Verdict // ordered by Ref
	Collateral []facts.Contents
	// DataAtRisk is why objects that plain Helm deletes are Blocked for want of --delete-data.
	DataAtRisk []facts.DataAtRisk
	// HookConflicts are the live objects that a due hook can neither replace nor use.
	HookConflicts []HookConflict
	// Doubt, if set, is why nothing of the release may be touched.
	Doubt     *rule.Doubt
	Questions facts.Questions

	planner *planner
}

type planner struct {
	*facts.Facts // once it is settled what goes, they are given that
	mode         *rule.Mode
	world        *facts.World
	doubt        *rule.Doubt
	related      []*kube.Object
	verdicts     map[types.UID]*Verdict
	takenBy      map[types.UID]*kube.Object // for each piece of collateral, the CRD or Namespace that takes it
}

// Make plans the task.
func Make(task Task, world *facts.World) *Plan {
	p := &planner{Facts: facts.Of(world, task.Release, task.Mode.Evidence, task.Options), mode: task.Mode, world: world, verdicts: map[types.UID]*Verdict{}}
	p.Run.Judged = func(uid types.UID) bool { return p.verdicts[uid] != nil }
	p.doubt, p.related = firstDoubt(p.Facts, p.mode.Doubts), p.Related()
	p.LookWherePointed()
	p.settle()
	if maps.Copy(p.Run.Risks, p.FindDataAtRisk()); len(p.Run.Risks) > 0 {
		p.settle()
	}
	for o, proof := range p.Run.Going() {
		p.verdicts[o.UID] = p.goingVerdict(rule.Candidate{Object: o, Proof: proof})
	}
	p.listKept()
	p.listImpliedDependents()
	p.listMentions()
	p.listRemembered()
	collateral := p.findCollateral()
	p.noteBrokenConversions()
	p.askForSizes()
	p.assignStages(collateral)
	p.holdBack()
	conflicts := p.findHookConflicts()

	verdicts := slices.SortedFunc(maps.Values(p.verdicts), func(a, b *Verdict) int { return cmp.Or(a.Compare(b.Ref), cmp.Compare(a.UID, b.UID)) })
	risks := slices.Concat(slices.Collect(maps.Values(p.Run.Risks))...)
	slices.SortFunc(risks, facts.CompareRisks)
	return &Plan{
		Verdicts: verdicts, Collateral: collateral, DataAtRisk: risks, HookConflicts: conflicts, Doubt: p.doubt, Questions: p.Questions(), planner: p,
	}
}

// FindDoubt plans nothing. It returns the first of the doubts that holds for a release that has, or had, a record.
func FindDoubt(release *inventory.Inventory, world *facts.World, doubts []rule.DoubtRule) (*rule.Doubt, facts.Questions) {
	f := facts.Of(world, release, facts.Record, facts.Options{})
	return firstDoubt(f, doubts), f.Questions()
}

func firstDoubt(f *facts.Facts, doubts []rule.DoubtRule) *rule.Doubt {
	for _, each := range doubts {
		if doubt := each.Finds(f); doubt != nil {
			return doubt
		}
	}
	return nil
}

// Verdict returns the plan for an object, or nil if the task does not concern it.
func (p *Plan) Verdict(uid types.UID) *Verdict { return p.planner.verdicts[uid] }

func (v *Verdict) candidate() rule.Candidate { return rule.Candidate{Object: v.Object, Proof: v.Proof} }

// goingVerdict covers an object that goes although a guard objects, because an exemption applies. If
// someone has marked it to be kept, tidy leaves the deleting to the collector.
func (p *planner) goingVerdict(c rule.Candidate) *Verdict {
	verdict := &Verdict{Object: c.Object, Proof: c.Proof, Fate: Goes, Objection: facts.Objection{Reason: c.Proof.Reason}}
	if p.Run.AlreadyDeleted(c.Object) {
		return verdict
	}
	if objection, guarded := p.objection(c); guarded {
		verdict.Detail, verdict.exempt = "goes with its owner, although it "+objection.Detail, true
		if objection.Firm {
			verdict.Fate = CascadeDeleted
		}
	}
	return verdict
}

// objection asks InUse too, and so is only for when it is settled what goes.
func (p *planner) objection(c rule.Candidate) (facts.Objection, bool) {
	if objection, guarded := rule.FirstObjection(p.Facts, c, p.mode.Guards...); guarded {
		return objection, true
	}
	return rule.InUse.Keeps(p.Facts, c)
}
