package plan

import (
	"maps"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Remember updates the world's memory from the plan, which must have been made of that world.
// Collateral is not traced: what other people's objects own is no more the release's than they are.
func (p *Plan) Remember() {
	planner, world := p.planner, p.planner.world
	world.Observe(planner.Facts)
	traces := func(v *Verdict) bool { return v != nil && v.Going() && v.Proof.Reason != reason.Collateral }
	maps.DeleteFunc(world.Traced, func(uid types.UID, trace facts.Trace) bool {
		return world.Object(uid) != nil && !trace.Journaled && !traces(p.Verdict(uid))
	})
	maps.DeleteFunc(world.Kept, func(uid types.UID, _ facts.Objection) bool { return world.Object(uid) != nil })
	for _, v := range p.Verdicts {
		switch {
		case traces(v):
			planner.trace(v)
		case v.Fate == Kept:
			world.Kept[v.UID] = v.Objection
		}
		if note := planner.noteOn(v); note.UID != "" {
			world.Notes.Insert(note)
		}
		if v.Proof.Reason == reason.Lease {
			world.Leases.Insert(v.UID)
		}
		if v.Going() && planner.Shields(v.Object) {
			planner.noteOrphans(v.Object)
		}
	}
	for uid, container := range planner.takenBy {
		if planner.givesUp(container) {
			world.Collateral[uid] = container
		}
	}
}

func (p *planner) trace(v *Verdict) {
	trace := p.Run.Trace(v.UID)
	if trace.Proof != v.Proof {
		trace.Conflicts = 0
	}
	trace.Ref, trace.Proof, trace.Set, trace.TheirSet, trace.Seen = v.Ref, v.Proof, v.Set, p.TheirSet(v.Object), p.Run.Now
	p.world.Traced[v.UID] = trace
}

func (p *planner) noteOrphans(owner *kube.Object) {
	for _, dependent := range p.Cluster.Dependents(owner.UID) {
		if verdict := p.verdicts[dependent.UID]; verdict == nil || !verdict.Going() {
			p.world.Notes.Insert(facts.Note{UID: dependent.UID, Kind: facts.Orphaned})
		}
	}
}
