package differential

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file is the oracle's reading of the safety rules: which objects must outlive the uninstall.

// guard is why an object must stay.
type guard string

const (
	notTheReleases   guard = "it is not the release's"
	keepPolicy       guard = "it has a keep policy"
	otherDeployer    guard = "Argo CD tracks it"
	holdsData        guard = "it holds data, and --delete-data was not given"
	opensData        guard = "the pods of a kept claim use it, and --delete-data was not given"
	inUse            guard = "something that stays uses it"
	neededByRollback guard = "the last manifest uses it, and its history is kept"
	needsDeleteCRDs  guard = "--delete-crds was not given"
	needsDeleteNS    guard = "--delete-namespace was not given"
	needsChart       guard = "it is a subchart's, and --chart was not given"
	needsGenerated   guard = "--delete-generated was not given"
	notShownToBeOurs guard = "no ServiceAccount of the release may create it"
	podStays         guard = "the pod that uses it stays"
	noRecord         guard = "the release has no record, and --delete-abandoned does not cover it"
	orphaned         guard = "its owner orphans its dependents"
	deliberateOrphan guard = "someone orphaned it on purpose, and --delete-abandoned was not given"
	ownerStays       guard = "it has an owner that must stay"
	ownsGuardedThing guard = "the collector would take something guarded with it"
)

// guards returns the objects that must stay.
func (e *evidence) guards() map[*object]guard {
	guards := map[*object]guard{}
	var protect func(o *object, why guard)
	protect = func(o *object, why guard) {
		if guards[o] != "" || o.terminating || e.goesUnderHelm(o) || e.isAllowedCollateral(o) {
			return
		}
		guards[o] = cmp.Or(e.ownGuard(o), why)
		for _, dependent := range e.before.dependentsOf(o) {
			protect(dependent, ownerStays)
		}
		if owners := e.before.ownersOf(o); len(owners) == 1 && !e.orphansItsDependents(owners[0]) && !e.chartOrphansDependentsOf(owners[0]) {
			protect(owners[0], ownsGuardedThing)
		}
	}
	for _, o := range e.before.sorted() {
		if why := e.ownGuard(o); why != "" {
			protect(o, why)
		}
	}
	return guards
}

// ownGuard returns the guard that applies to the object itself, if one does.
func (e *evidence) ownGuard(o *object) guard {
	from := e.origin(o)
	ofChart := from.maker == theChart
	outsideManifest := ofChart && from.source.role != inManifest
	switch {
	case from.maker == someoneElse:
		return notTheReleases
	case e.isPassword(o):
		return opensData
	case e.isInUse(o):
		return inUse
	case e.isUsedByKeptHistory(o):
		return neededByRollback
	case from.maker == itsPod:
		return e.guardOfGenerated(o)
	case e.history.has(loseRecords) && (ofChart || from.maker == releaseNamespace) && !e.isAbandoned(o) && !e.isLeftHook(o):
		return noRecord
	case e.isDeliberateOrphan(o) && !e.flags.deleteAbandoned:
		return deliberateOrphan
	case (ofChart && from.source.keep && !e.keepIsLifted(o)) || from.mark == markedKeep:
		return keepPolicy
	case ofChart && from.source.inSubchart && !e.flags.giveChart:
		return needsChart
	case from.mark == trackedByArgo:
		return otherDeployer
	case e.isData(o) && !e.flags.deleteData:
		return holdsData
	case outsideManifest && (o.kind == crd || from.source.role == inCRDsFolder) && !e.flags.deleteCRDs:
		return needsDeleteCRDs
	case o.kind == namespace && (outsideManifest || from.maker == releaseNamespace) && !e.flags.deleteNamespace:
		return needsDeleteNS
	case o.kind != endpointSlice && slices.ContainsFunc(e.before.ownersOf(o), e.orphansItsDependents):
		return orphaned // the EndpointSlice controller replaces a slice that has lost its owner
	default:
		return ""
	}
}

// mustNotStay reports whether nothing that the oracle knows of gives tidy a reason to keep the object.
func (e *evidence) mustNotStay(o *object) bool {
	return e.ownGuard(o) == "" && !e.mayBePassword(o) && !e.mayServeRollback(o) && !e.ownsAnythingGuarded(o)
}

func (e *evidence) ownsAnythingGuarded(o *object) bool {
	return slices.ContainsFunc(e.before.dependentsOf(o), func(dependent *object) bool { return !e.mustNotStay(dependent) })
}

// keepIsLifted reports whether --delete-all may take a CRD although the chart marked it to be kept.
func (e *evidence) keepIsLifted(o *object) bool {
	return o.kind == crd && e.flags.deleteAll &&
		!slices.ContainsFunc(e.before.contentsOf(o), func(inside *object) bool { return e.origin(inside).maker == someoneElse })
}

// isAbandoned reports whether --delete-abandoned covers the object, guards aside.
func (e *evidence) isAbandoned(o *object) bool {
	from := e.origin(o)
	return e.history.has(loseRecords) && e.flags.deleteAbandoned && from.maker == theChart && from.source.role == inManifest && !o.kind.container()
}

// isLeftHook reports whether a hook says by its own labels and annotations whose it is, and so needs no record.
func (e *evidence) isLeftHook(o *object) bool {
	from := e.origin(o)
	return from.maker == theChart && from.source.role == asHook && !from.source.inList && o.labels[instanceLabel] == releaseName && o.namespace == string(e.home)
}

// orphansItsDependents reports whether the object's dependents are to outlive it. The collector honours an orphan
// finalizer, unless it is deleting in the foreground. Helm's deletes name a policy, which overrides the finalizer.
func (e *evidence) orphansItsDependents(o *object) bool {
	if e.replacedAsDeleteHook(o) {
		return false
	}
	return (e.flags.cascade == orphan && e.leftForLater[o.uid] == nil) || (e.origin(o).mark == orphansDependents && e.flags.cascade != foreground)
}

// chartOrphansDependentsOf reports whether the chart has put an orphan finalizer on the object. Tidy honours that, so the
// object may go although it owns something that must stay.
func (e *evidence) chartOrphansDependentsOf(o *object) bool {
	return e.origin(o).maker == theChart && o.hasFinalizer(metav1.FinalizerOrphanDependents)
}

// goesUnderHelm reports whether plain Helm rightly deletes the object, or makes the collector take it. No guard binds that.
func (e *evidence) goesUnderHelm(o *object) bool {
	if e.deletedAsManifest(o) || e.replacedAsDeleteHook(o) {
		return true
	}
	// Where the other twin can show what the collector takes, it has the last word. With a finalizer that never lifts,
	// or a hook that fails, Helm stops at a different place than tidy.
	if e.collector && e.plain != nil && e.plain.code == 0 && len(e.obstacles()) == 0 && e.plain.spared(o.ref, e.home) {
		return false
	}
	return len(o.owners) > 0 && !slices.ContainsFunc(e.before.ownersOf(o), func(owner *object) bool {
		// --cascade=orphan governs Helm's own deletes, and not those that the collector goes on to make.
		orphans := e.orphansItsDependents(owner) && (e.deletedAsManifest(owner) || e.origin(owner).mark == orphansDependents)
		return orphans || !e.goesUnderHelm(owner)
	})
}

// deletedAsManifest is true of what Helm's own deletes take, short of the data that tidy keeps.
func (e *evidence) deletedAsManifest(o *object) bool {
	return e.inLatestManifest(o) && (e.flags.deleteData || (!e.isData(o) && !e.isPassword(o)))
}

func (e *evidence) inLatestManifest(o *object) bool {
	from := e.origin(o)
	return from.maker == theChart && from.source.role == inManifest && !from.source.keep &&
		from.source.in(e.history.latestVersion()) && e.history.installed()
}

// replacedAsDeleteHook reports whether an existing hook object makes way when its hook runs. One that holds data or has
// a keep policy is left as it is. A Job or Pod never is, as it would not run.
func (e *evidence) replacedAsDeleteHook(o *object) bool {
	from := e.origin(o)
	if from.maker != theChart || !e.runsOnUninstall(from.source) || from.source.generateName {
		return false
	}
	guarded := from.source.keep || (o.kind.holdsData() && !e.flags.deleteData)
	return o.kind.runsToCompletion() || (from.source.deletedByPolicy() && !guarded)
}

func (d draw) runsOnUninstall(hook *chartObject) bool {
	return hook.isDeleteHook() && hook.in(d.history.latestVersion()) && !d.flags.noHooks && d.history.installed()
}

// isAllowedCollateral reports whether --allow-collateral gives up the object: it is inside a CRD or Namespace that was
// deleted, or its owners are. The container itself is judged like any other object.
func (e *evidence) isAllowedCollateral(o *object) bool {
	if !e.flags.allowCollateral || (e.holdsVolume(o) && !e.flags.deleteData) {
		return false
	}
	if len(e.before.filter(func(container *object) bool { return container.contains(o) && e.after.lost(container) })) > 0 {
		return true
	}
	owners := e.before.ownersOf(o)
	return len(owners) > 0 && !slices.ContainsFunc(owners, func(owner *object) bool { return !e.isAllowedCollateral(owner) })
}

// underOrphanFinalizer reports whether an owner of the object, at any depth, has an orphan finalizer.
func (e *evidence) underOrphanFinalizer(o *object) bool {
	return slices.ContainsFunc(e.before.ownersOf(o), func(owner *object) bool {
		return owner.hasFinalizer(metav1.FinalizerOrphanDependents) || e.underOrphanFinalizer(owner)
	})
}

// origin tells who made an object of any of the snapshots.
func (e *evidence) origin(o *object) origin {
	if earlier := e.before[o.uid]; earlier != nil {
		return e.originOf(earlier, e.before)
	}
	return e.originOf(o, e.after)
}
