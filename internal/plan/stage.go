package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Stage orders the deletes of an uninstall.
type Stage int

const (
	// Admission is first, because the release's own webhooks can refuse the other deletes.
	Admission Stage = iota
	// CustomResources go while their operator still runs.
	CustomResources
	// Occupied CRDs go before the operator too, because their objects may need it.
	Occupied
	// Rest is the remainder of the manifest, and the leftovers.
	Rest
	// Hooks go after the post-delete hooks, which may need them.
	Hooks
	// Containers are the Namespaces, and the CRDs that Helm would leave.
	Containers
	// Home is the Namespace that holds the record, and so goes after it.
	Home
)

func (p *planner) assignStages(collateral []Collateral) {
	occupied := func(o *Object) bool {
		return slices.ContainsFunc(collateral, func(c Collateral) bool { return c.Container == o })
	}
	for _, v := range p.verdicts {
		if v.Stage = p.ownStage(v); v.Kind == CRD && v.Stage == Rest && occupied(v.Object) {
			v.Stage = Occupied
		}
	}
	inherited := map[*Verdict]Stage{}
	for _, v := range p.verdicts {
		if !v.Going() || !p.followsOwner(v) {
			continue
		}
		stage := p.ownersStage(v.Object, sets.New(v.UID))
		if stage > CustomResources || !Custom(v.Kind) || len(v.ForeignFinalizers()) == 0 {
			inherited[v] = max(stage, Rest)
		} else {
			inherited[v] = CustomResources
		}
	}
	for v, stage := range inherited {
		v.Stage = stage
	}
	for _, found := range collateral {
		for _, o := range found.Objects {
			p.verdicts[o.UID].Stage = p.verdicts[found.Container.UID].Stage
		}
	}
}

// followsOwner reports whether the object goes only because its owners do.
func (p *planner) followsOwner(v *Verdict) bool {
	if v.Reason == ReasonDescendant || v.Reason == ReasonDangling || v.Fate == Taken {
		return true
	}
	_, guarded := p.object(v.Object, v.Reason)
	return guarded && !p.underway(v.Object)
}

func (p *planner) ownStage(v *Verdict) Stage {
	if p.Mode != Uninstall {
		return Rest
	}
	early := !p.Release.Hooks[v.Ref].PostDelete || v.Reason != ReasonHook
	switch {
	case v.Kind == Namespace && v.Name == p.Release.Home:
		return Home
	case v.Kind == Namespace, v.Kind == CRD && v.Reason != ReasonManifest:
		return Containers
	case early && v.Kind.Group == admissionGroup:
		return Admission
	case early && Custom(v.Kind):
		return CustomResources
	case v.Reason == ReasonHook:
		return Hooks
	}
	return Rest
}

// ownersStage returns the stage by which all that the object descends from has been deleted.
func (p *planner) ownersStage(o *Object, seen sets.Set[types.UID]) Stage {
	stage := Admission
	for _, owner := range p.liveOwners(o) {
		verdict := p.verdicts[owner.UID]
		if verdict == nil || seen.Has(owner.UID) {
			continue
		}
		seen.Insert(owner.UID)
		if p.followsOwner(verdict) {
			stage = max(stage, p.ownersStage(owner, seen))
		} else {
			stage = max(stage, verdict.Stage)
		}
	}
	return stage
}

func (p *planner) liveOwners(o *Object) []*Object {
	if implied := p.impliedOwner(o); implied != nil {
		return []*Object{implied}
	}
	var live []*Object
	for _, owner := range o.Owners {
		if found := p.Objects[owner.UID]; found != nil {
			live = append(live, found)
		}
	}
	return live
}

// Follows reports whether the object goes only because its owners do.
func (p *Plan) Follows(v *Verdict) bool { return p.planner.followsOwner(v) }

// Awaited returns an owner that has to go before the object can.
func (p *Plan) Awaited(v *Verdict) (Ref, bool) {
	if owners := p.planner.liveOwners(v.Object); len(owners) > 0 && p.Follows(v) {
		return owners[0].Ref, true
	}
	return Ref{}, false
}
