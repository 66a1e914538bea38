package differential

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// checkFlags checks that a clean run did what each flag asks for. That it did no more is for the guards to check, and
// that --no-hooks created nothing for checkWrites.
func (o *oracle) checkFlags() {
	if o.history.has(loseRecords) {
		return // --delete-abandoned is for checkManifestWent, and tidy warns that the others have no effect
	}
	if o.watcher == nil {
		o.checkKeepHistory()
	}
	o.checkDeleteHooksRan()
	for _, live := range o.before.sorted() {
		if flag := o.flagThatRemoves(live); flag != "" && !o.after.lost(live) {
			o.brokeOn(flagIgnored, live, "stays despite "+flag+", "+listedAs(o.real.outcomeOf(live.uid)))
		}
		if o.flags.deleteNamespace && o.origin(live).maker == releaseNamespace && !o.after.lost(live) && o.real.outcomeOf(live.uid) != kept {
			o.brokeOn(flagIgnored, live, "neither removed nor listed as kept, despite --delete-namespace")
		}
		if o.flags.cascade == foreground {
			o.checkDeletedInForeground(live)
		}
	}
}

// flagThatRemoves returns the given flag, if any, after which nothing excuses keeping the object.
func (o *oracle) flagThatRemoves(live *object) string {
	from := o.origin(live)
	empty := len(o.after.contentsOf(live)) == 0
	switch {
	case o.guarded[live] != "" || !o.mustNotStay(live) || o.isMountedClaim(live):
		return ""
	case o.isOrIsUnder(live, o.mayServeRollback):
		return ""
	case !o.history.installed() && len(live.owners) > 0 && o.isOrIsUnder(live, func(above *object) bool { return above.terminating }):
		return "" // the collector has taken the owners that tied it to the release
	case !o.history.installed() && o.isOrIsUnder(live, func(above *object) bool { return o.origin(above).mark == markedKeep }):
		return "" // its keep policy has held, because no collector ran after Helm's uninstall
	case from.maker == releaseNamespace && empty:
		return "--delete-namespace"
	case !from.ofTheRelease() || !o.isStored(from.source):
		return ""
	case !o.history.installed() && from.source.orphansSome():
		return "" // the earlier uninstall may have set it free
	case from.maker == theChart && from.source.keep && empty:
		return "--delete-all"
	case from.source.kind == statefulSet && from.source.finalizer == metav1.FinalizerOrphanDependents:
		return "" // its pods stay, and mount the claims
	case o.isData(live) && o.flags.cascade != orphan && !o.underOrphanFinalizer(live):
		return "--delete-data"
	case from.maker == theChart && (from.source.role == inCRDsFolder || (from.source.role == asHook && live.kind == crd)) && empty:
		return "--delete-crds"
	default:
		return ""
	}
}

func (o *oracle) isOrIsUnder(live *object, fits func(*object) bool) bool {
	return fits(live) || slices.ContainsFunc(o.before.ownersOf(live), func(owner *object) bool { return o.isOrIsUnder(owner, fits) })
}

func (o *oracle) checkKeepHistory() {
	isRecord := func(live *object) bool { return o.isRecord(live.ref) }
	before, after := o.before.filter(isRecord), o.after.filter(isRecord)
	switch {
	case !o.flags.keepHistory && len(after) > 0:
		o.brokeOn(notRemoved, after[0], "--keep-history was not given")
	case o.flags.keepHistory && len(after) != len(before):
		o.broke(flagIgnored, "records are gone despite --keep-history")
	case o.flags.keepHistory && after[len(after)-1].labels["status"] != "uninstalled":
		o.brokeOn(flagIgnored, after[len(after)-1], "--keep-history left it "+after[len(after)-1].labels["status"])
	}
}

// checkDeleteHooksRan leaves out hooks whose object existed, which may count as created, unless it has to run.
func (o *oracle) checkDeleteHooksRan() {
	for _, hook := range o.chart.objects {
		mustBeCreated := o.runsOnUninstall(hook) && (o.before.find(hook.ref) == nil || hook.kind.runsToCompletion())
		if mustBeCreated && !slices.ContainsFunc(o.real.writes, func(write lab.Request) bool { return creates(write, hook) }) {
			o.broke(flagIgnored, hook.ref.String()+": this delete hook did not run, though --no-hooks was not given")
		}
	}
}

func (o *oracle) checkDeletedInForeground(live *object) {
	if !o.deletedAsManifest(live) || len(o.before.dependentsOf(live)) == 0 || len(live.finalizers) > 0 {
		return
	}
	first := slices.IndexFunc(o.real.writes, func(write lab.Request) bool { return preconditionOf(write) == live.uid })
	if first < 0 {
		return // it went with its Namespace or CRD, or checkManifestWent reports it
	}
	if policy := o.real.writes[first].DeleteOptions.PropagationPolicy; policy == nil || *policy != metav1.DeletePropagationForeground {
		o.brokeOn(flagIgnored, live, "not deleted in the foreground, despite --cascade=foreground")
	}
}
