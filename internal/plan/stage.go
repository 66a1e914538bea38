package plan

import (
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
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

// ordered reports whether the deletes go in stages, and wait for each other.
func (p *planner) ordered() bool {
	return len(p.mode.Needs) > 0 && (p.mode.OrderedBy == 0 || p.Run.Given().Has(p.mode.OrderedBy))
}

func (p *planner) assignStages(collateral []facts.Contents) {
	for _, v := range p.verdicts {
		if v.Stage = Rest; p.ordered() {
			v.Stage = p.stageOf(v)
		}
	}
	inherited, known := map[*Verdict]Stage{}, map[types.UID]Stage{}
	for _, v := range p.verdicts {
		if v.Going() && v.FollowsOwner() {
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

// FollowsOwner reports whether the object goes only because its owners do.
func (v *Verdict) FollowsOwner() bool {
	return v.Proof.Is(facts.FollowsOwner) || v.Fate == CascadeDeleted || v.exempt
}

func (p *planner) stageOf(verdict *Verdict) Stage {
	isHook := verdict.Reason == reason.Hook
	hook, _ := p.Release.HookOf(verdict.Object)
	early := !isHook || !hook.PostDelete
	switch kind := verdict.Kind; {
	case kind == kube.Namespace && verdict.Name == p.Release.StorageNamespace && p.mode.Evidence == facts.Record:
		return StorageNamespace
	case kind == kube.Namespace, kind == kube.CRD && verdict.Reason != reason.Manifest:
		return Containers
	case early && kind.Group == kube.AdmissionGroup:
		return Admission
	case p.awaitsPostDeleteHooks(verdict):
		return Hooks
	case early && p.GoesFirst(verdict.Object):
		return First
	case verdict.Proof.Is(facts.MadeAtRunTime):
		return Hooks
	case early && kube.Custom(kind):
		return First
	case isHook, verdict.Proof.Is(facts.ByFlag) && p.Release.CRDFolder.Has(verdict.Ref):
		return Hooks
	}
	return Rest
}

// awaitsPostDeleteHooks reports whether the object is data that --delete-data removes, and that a post-delete hook may
// back up first. If the hook fails, the claims stay, and so must their passwords.
func (p *planner) awaitsPostDeleteHooks(verdict *Verdict) bool {
	o := verdict.Object
	if !p.Run.PostDeleteHooksDue || !verdict.Going() || o.Deleting() || !kube.HoldsData(o.Kind) || !p.DeletesData(o.Namespace) {
		return false
	}
	return kube.IsStorage(o.Kind) || p.OpensData(o, func(claim *kube.Object) bool { return p.IsBound(claim) != kube.No }) != kube.No
}

// ownersStage returns the stage by which all that the object descends from has been deleted. It follows a line of
// sole owners upwards only as far as the first whose answer is known, and then knows it for the whole line.
func (p *planner) ownersStage(o *kube.Object, known map[types.UID]Stage) Stage {
	line := sets.New[types.UID]()
	stage, found := known[o.UID]
	for ; !found; stage, found = known[o.UID] {
		line.Insert(o.UID)
		owners := p.Cluster.LiveOwners(o)
		if len(owners) != 1 || line.Has(owners[0].UID) || p.verdicts[owners[0].UID] == nil || !p.verdicts[owners[0].UID].FollowsOwner() {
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

func (p *planner) latestStageAbove(o *kube.Object, seen sets.Set[types.UID]) Stage {
	stage := Admission
	for _, owner := range p.Cluster.LiveOwners(o) {
		verdict := p.verdicts[owner.UID]
		if verdict == nil || seen.Has(owner.UID) {
			continue
		}
		seen.Insert(owner.UID)
		if verdict.FollowsOwner() {
			stage = max(stage, p.latestStageAbove(owner, seen))
		} else {
			stage = max(stage, verdict.Stage)
		}
	}
	return stage
}

// Awaited returns an owner that has to go before the object can.
func (p *Plan) Awaited(v *Verdict) (kube.Ref, bool) {
	if owners := p.planner.Cluster.LiveOwners(v.Object); len(owners) > 0 && v.FollowsOwner() {
		return owners[0].Ref, true
	}
	return kube.Ref{}, false
}

// FirstOwner returns the UID of an owner of the object, implied or not, if it has one.
func (p *Plan) FirstOwner(o *kube.Object) types.UID {
	if implied := p.planner.Cluster.ImpliedOwner(o); implied != nil {
		return implied.UID
	}
	if len(o.Owners) > 0 {
		return o.Owners[0].UID
	}
	return ""
}
