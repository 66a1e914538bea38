package plan

import (
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Stage orders the deletes of an uninstall.
type Stage int

const (
	// Admission is first, because the release's own webhooks can refuse the other deletes.
	Admission Stage = iota
	// First are the objects that have a controller's finalizer, and the custom resources, which may get
	// one at any moment. What they need in order to go is held back: see need.go.
	First
	// Rest is the remainder of the manifest, and the leftovers.
	Rest
	// Hooks go after the post-delete hooks, which may need them. So does what the release made while it ran.
	Hooks
	// Containers are the Namespaces, and the CRDs that Helm would leave.
	Containers
	// StorageNamespace is the Namespace that holds the record, and so goes last.
	StorageNamespace
)

func (p *planner) assignStages(collateral []Collateral) {
	for _, v := range p.verdicts {
		v.Stage = p.Mode.stage(p, v)
	}
	inherited, known := map[*Verdict]Stage{}, map[types.UID]Stage{}
	for _, v := range p.verdicts {
		if v.Going() && p.followsOwner(v) {
			inherited[v] = max(p.ownersStage(v.Object, known), Rest)
		}
	}
	for v, stage := range inherited {
		v.Stage = stage
	}
	for _, found := range collateral {
		for _, o := range found.Objects {
			p.verdicts[o.UID].Stage = p.verdicts[found.Container.UID].Stage
		}
		for _, o := range found.Dependents {
			p.verdicts[o.UID].Stage = max(p.verdicts[found.Container.UID].Stage, Rest)
		}
	}
}

// followsOwner reports whether the object goes only because its owners do.
func (p *planner) followsOwner(v *Verdict) bool {
	if v.Proof.followsOwner() || v.Fate == CascadeDeleted {
		return true
	}
	_, guarded := p.objection(v.Object, v.Proof)
	return guarded && !alreadyDeleted(p, v.Object)
}

func oneStage(view, *Verdict) Stage { return Rest }

func uninstallStage(v view, verdict *Verdict) Stage {
	isHook := verdict.Reason == ReasonHook
	hook, _ := v.release().hookOf(verdict.Object)
	early := !isHook || !hook.PostDelete
	switch kind := verdict.Kind; {
	case kind == Namespace && verdict.Name == v.release().StorageNamespace:
		return StorageNamespace
	case kind == Namespace, kind == CRD && verdict.Reason != ReasonManifest:
		return Containers
	case early && kind.Group == admissionGroup:
		return Admission
	case awaitsPostDeleteHooks(v, verdict):
		return Hooks
	case early && goesFirst(v, verdict.Object):
		return First
	case verdict.Proof == ProofGenerated, verdict.Proof == ProofLease:
		return Hooks
	case early && Custom(kind):
		return First
	case isHook, verdict.Proof == ProofRequested && v.release().CRDFolder.Has(verdict.Ref):
		return Hooks
	}
	return Rest
}

// awaitsPostDeleteHooks reports whether the object is data that --delete-data removes, and that a post-delete hook may
// back up first. If the hook fails, the claims stay, and so must their passwords.
func awaitsPostDeleteHooks(v view, verdict *Verdict) bool {
	o := verdict.Object
	if !v.options().PostDeleteHooksDue || !verdict.Going() || o.Deleting() || !holdsData(o.Kind) || !deletesData(v, o.Namespace) {
		return false
	}
	return isStorage(o.Kind) || opensData(v, o, func(claim *Object) bool { return isBound(v, claim) != No }) != No
}

// ownersStage returns the stage by which all that the object descends from has been deleted. It follows a line of
// sole owners upwards only as far as the first whose answer is known, and then knows it for the whole line.
func (p *planner) ownersStage(o *Object, known map[types.UID]Stage) Stage {
	line := sets.New[types.UID]()
	stage, found := known[o.UID]
	for ; !found; stage, found = known[o.UID] {
		line.Insert(o.UID)
		owners := p.liveOwners(o)
		if len(owners) != 1 || line.Has(owners[0].UID) || p.verdicts[owners[0].UID] == nil || !p.followsOwner(p.verdicts[owners[0].UID]) {
			stage = p.latestStageAbove(o, sets.New(o.UID))
			break
		}
		o = owners[0]
	}
	for uid := range line {
		known[uid] = stage
	}
	return stage
}

func (p *planner) latestStageAbove(o *Object, seen sets.Set[types.UID]) Stage {
	stage := Admission
	for _, owner := range p.liveOwners(o) {
		verdict := p.verdicts[owner.UID]
		if verdict == nil || seen.Has(owner.UID) {
			continue
		}
		seen.Insert(owner.UID)
		if p.followsOwner(verdict) {
			stage = max(stage, p.latestStageAbove(owner, seen))
		} else {
			stage = max(stage, verdict.Stage)
		}
	}
	return stage
}

func (p *planner) liveOwners(o *Object) []*Object {
	if implied := impliedOwner(p, o); implied != nil {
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
