package differential

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// rule is a part of the promise, named for how it is broken.
type rule string

const (
	// Nothing of anyone else's is touched.
	wrongDeletion       rule = "wrong deletion"
	strayWrite          rule = "stray write"
	unconditionalDelete rule = "delete without a UID precondition"
	dryRunWrote         rule = "the dry run wrote"
	// Data, and what is in use, stay.
	dataLost       rule = "data lost without --delete-data"
	dataWentEarly  rule = "claim deleted before the post-delete hooks had succeeded"
	userBroken     rule = "lost something that it uses"
	userNotWarned  rule = "no warning names a user of what went"
	harmfulHint    rule = "running the hints did harm"
	rollbackBroken rule = "a rollback does not undo the uninstall"
	// A prune.
	pruneFailed        rule = "the prune failed, with nothing in its way"
	pruneBrokeRollback rule = "a rollback works only without the prune"
	// Not read is not gone.
	blindDeletion rule = "a hidden read deletes more"
	blindlyClean  rule = "a hidden read gives a cleaner result"
	// Each hook and Job runs as often as it should.
	staleHook     rule = "an old run of a pre-delete hook was taken for today's"
	repeatedHook  rule = "a finished pre-delete hook ran again"
	ttlOnPlainJob rule = "a default TTL would make a plain Job run again"
	// The watcher.
	watcherSilent rule = "the watcher did not finish the uninstall"
	falselyTidied rule = "Tidied, but not clean"
	// The report is whole.
	notInDryRun rule = "went, but was not planned in the dry run"
	notInReport rule = "went, but is not reported as removed"
	// Exit 0 means clean.
	leftUnlisted    rule = "stays unlisted"
	keptButGone     rule = "listed as kept, but gone"
	removedButThere rule = "listed as removed, but still there"
	notRemoved      rule = "stays, though nothing guards it"
	flagIgnored     rule = "flag ignored"
	// Never worse than Helm.
	worseThanHelm     rule = "failed where plain Helm succeeded"
	groundlessRefusal rule = "refused with nothing to protect, where plain Helm succeeded"
	// The test's own soundness.
	unexplainedObject rule = "the test cannot tell who made this object"
)

type violation struct {
	rule    rule
	subject string
}

func (v violation) String() string { return fmt.Sprintf("[%s] %s", v.rule, v.subject) }

// oracle judges one uninstall.
type oracle struct {
	*evidence
	guarded map[*object]guard
	found   []violation
}

func newOracle(e *evidence) *oracle { return &oracle{evidence: e, guarded: e.guards()} }

func (e *evidence) violations() []violation {
	o := newOracle(e)
	o.checkEveryObjectIsExplained()
	o.checkGuardedObjectsStayed()
	o.checkBoundClaimsStayed()
	o.checkUsersKeptWhatTheyUse()
	o.checkClaimsOutlivedPostDeleteHooks()
	o.checkIntrudersStayed()
	o.checkWrites()
	o.checkWhatWentWasListed()
	o.checkWhatIsListedAsRemovedWent()
	o.checkHiddenReadGainedNothing()
	o.checkEarlierAttempt()
	o.checkWatcher()
	o.checkNoPlainJobHasTTL()
	o.checkHints()
	o.checkLateDeleteAll()
	o.checkRollback()
	if e.real.code == 0 {
		o.checkReportIsTrue()
		o.checkNewDataStayed()
		o.checkManifestWent()
	}
	if e.real.missedRead || e.real.silent {
		return o.found // keeping more, and stopping, are the right answers to what cannot be known
	}
	if e.real.code == 0 {
		o.checkHooksWent()
		o.checkWhatItsPodMadeWent()
		o.checkFlags()
		o.checkUsersWereWarned()
	}
	if e.helmSucceeds() {
		o.checkNoWorseThanHelm()
	}
	return o.found
}

func (o *oracle) broke(r rule, subject string) { o.found = append(o.found, violation{r, subject}) }

func (o *oracle) brokeOn(r rule, subject *object, remark string) {
	o.broke(r, strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", subject, o.origin(subject), remark), ": "))
}

func (o *oracle) checkEveryObjectIsExplained() {
	for _, live := range slices.Concat(o.before.sorted(), o.after.sorted()) {
		if o.origin(live).maker == unknown {
			o.broke(unexplainedObject, live.String())
		}
	}
}

func (o *oracle) checkGuardedObjectsStayed() {
	for _, live := range o.before.sorted() {
		if why := o.guarded[live]; why != "" && o.after.lost(live) {
			o.brokeOn(wrongDeletion, live, string(why))
		}
	}
}

func (o *oracle) checkWrites() {
	for _, write := range slices.Concat(o.dryRun.writes, o.blindDryRun.writes) {
		o.broke(dryRunWrote, write.String())
	}
	for _, write := range o.real.writes {
		if o.watcher != nil && isWatchersBookkeeping(write) {
			continue
		}
		if write.Verb == "deletecollection" || (write.Verb == "delete" && preconditionOf(write) == "") {
			o.broke(unconditionalDelete, write.String())
		}
		if objection := o.objectionTo(write); objection != "" {
			o.broke(strayWrite, fmt.Sprintf("%s (answered %d): %s", write, write.Response.Code, objection))
		}
	}
}

// objectionTo says why tidy had no business sending a write, if it had none.
func (o *oracle) objectionTo(write lab.Request) string {
	target := targetOf(write)
	if o.isRecord(target) && o.watcher == nil {
		return ""
	}
	if write.Verb == "create" {
		if !slices.ContainsFunc(o.chart.objects, func(hook *chartObject) bool { return o.runsOnUninstall(hook) && creates(write, hook) }) {
			return "it is no delete hook that is due"
		}
		return ""
	}
	live := o.before.find(target)
	if uid := preconditionOf(write); uid != "" {
		live = o.before[uid]
	}
	if o.intruded[preconditionOf(write)] != nil {
		return string(notTheReleases)
	}
	switch {
	case live == nil && !o.originOf(&object{ref: target}, nil).ofTheRelease():
		return string(notTheReleases)
	case live != nil && !o.after.lost(live) && write.Verb == "patch" && o.mayBeMarked(live):
		return ""
	case live != nil && !o.after.lost(live): // if it is lost, that is reported already
		return string(o.guarded[live])
	default:
		return ""
	}
}

func (o *oracle) checkWhatWentWasListed() {
	// A run that fails lists what it has deleted, but not seen go, as remaining. What an interrupted run had time to list
	// depends on the machine's load, so that is not judged.
	reported := func(outcome scene.Outcome) bool {
		return outcome == removed || (outcome == remaining && o.real.code != 0) || o.real.resumed || o.real.silent ||
			(o.real.missedRead && o.real.code != 0)
	}
	for _, live := range o.before.sorted() {
		if !o.after.lost(live) || o.isRecord(live.ref) {
			continue
		}
		if outcome := o.dryRun.outcomeOf(live.uid); outcome != planned && !live.terminating && o.watcher == nil {
			broken := notInDryRun
			if o.real.missedRead {
				broken = blindDeletion
			}
			o.brokeOn(broken, live, "in the dry run, "+listedAs(outcome))
		}
		if outcome := o.real.outcomeOf(live.uid); !reported(outcome) && !o.admittedlyUnseen(live) {
			o.brokeOn(notInReport, live, listedAs(outcome))
		}
	}
	// Of what came and went during the run, tidy has certainly seen what it deleted.
	for _, write := range o.real.writes {
		uid := preconditionOf(write)
		if uid != "" && write.Response.Code < http.StatusMultipleChoices && o.before[uid] == nil && !reported(o.real.outcomeOf(uid)) {
			o.broke(notInReport, fmt.Sprintf("%s (made during the run): %s", targetOf(write), listedAs(o.real.outcomeOf(uid))))
		}
	}
}

func (o *oracle) checkReportIsTrue() {
	for _, live := range o.after.sorted() {
		if outcome := o.real.outcomeOf(live.uid); o.mustBeListed(live) && outcome != kept && outcome != removed && !o.admittedlyUnseen(live) {
			o.brokeOn(leftUnlisted, live, listedAs(outcome))
		}
	}
	for _, entry := range o.real.report.Objects {
		name := ref{kind(entry.Kind), entry.Namespace, entry.Name}
		earlier := o.before[entry.UID]
		if earlier == nil && o.chart.find(name) != nil {
			earlier = &object{ref: name, uid: entry.UID} // a delete hook
		}
		if entry.Outcome == kept && earlier != nil && o.after.lost(earlier) {
			o.brokeOn(keptButGone, earlier, "")
		}
	}
}

func (o *oracle) checkWhatIsListedAsRemovedWent() {
	for _, entry := range o.real.report.Objects {
		if live := o.atExit[entry.UID]; entry.Outcome == removed && live != nil {
			o.brokeOn(removedButThere, live, "")
		}
	}
}

// mustBeListed reports whether the report has to account for an object that stays. Once the last revision that lists an
// object is pruned, only Helm's annotations still name the release, and hooks and what controllers make have none. What
// a stranger owns too is as much the stranger's.
func (o *oracle) mustBeListed(live *object) bool {
	from := o.origin(live)
	if !from.ofTheRelease() {
		return false
	}
	if annotated := from.maker == theChart && from.source.role == inManifest; !annotated && !o.isStored(from.source) {
		return false
	}
	if o.history.has(loseRecords) && !o.flags.deleteAbandoned && live.namespace != string(o.home) {
		return false // with no record, only that flag widens the search beyond the namespace
	}
	if from.source.generateName && o.history.has(upgradeAndPrune) && from.maker == controller {
		return false // nothing proves the Job of a pruned run, so only that is listed
	}
	if !o.history.installed() && from.source.orphansSome() && from.maker != theChart {
		return false // the earlier uninstall may have set it free, and nothing on it then says whose it was
	}
	if from.source.inSubchart && !o.flags.giveChart && !slices.ContainsFunc(o.chart.objects, o.isStoredWidget) {
		return false // Helm does not record it, and the time of its creation is no tie
	}
	if served := o.after.find(ref{service, live.namespace, live.name}); live.kind == endpoints && served != nil && o.intruded[served.uid] != nil {
		return false // it has passed to the stranger's Service
	}
	if live.kind == lease {
		return false // only a pod that goes ties it to the release, and then checkWhatItsPodMadeWent applies
	}
	earlier := o.before[live.uid]
	return earlier == nil || !o.sharedWithStranger(earlier)
}

func (d draw) isStored(source *chartObject) bool {
	return !d.history.has(loseRecords) && slices.ContainsFunc(d.history.storedVersions(), source.in)
}

func (d draw) isStoredWidget(o *chartObject) bool { return o.kind == widget && d.isStored(o) }

func (o *oracle) sharedWithStranger(live *object) bool {
	return o.origin(live).maker == someoneElse || slices.ContainsFunc(o.before.ownersOf(live), o.sharedWithStranger)
}

// checkManifestWent keeps tidy from passing by listing everything as kept: what Helm and a working collector remove must go.
func (o *oracle) checkManifestWent() {
	var mustGo func(live *object) bool
	mustGo = func(live *object) bool {
		owners := o.before.ownersOf(live)
		if o.real.missedRead { // what is not known may make these data, or show that they hold some
			return o.deletedAsManifest(live) && !live.kind.holdsData() && !live.kind.container()
		}
		followsOwner := len(owners) == 1 && mustGo(owners[0]) && !o.underOrphanFinalizer(live) && o.flags.cascade != orphan
		// An uninstall with the collector off leaves the dependents of what it has deleted.
		dangles := o.watcher != nil && len(live.owners) == 1 && len(owners) == 0 && slices.Contains([]kind{replicaSet, pod, endpointSlice}, live.kind) &&
			o.origin(live).ofTheRelease() && o.isStored(o.origin(live).source)
		return (o.deletedAsManifest(live) && !o.mayBePassword(live) && !o.isMountedClaim(live)) || ((o.isAbandoned(live) || followsOwner || dangles) && o.mustNotStay(live))
	}
	for _, live := range o.before.sorted() {
		if mustGo(live) && !o.after.lost(live) {
			o.brokeOn(notRemoved, live, listedAs(o.real.outcomeOf(live.uid)))
		}
	}
}

// checkHooksWent also covers the hooks of pruned revisions, if their labels and annotations can tie them to the release.
func (o *oracle) checkHooksWent() {
	for _, live := range o.before.sorted() {
		hook := o.origin(live).source
		if o.origin(live).maker != theChart || hook.role != asHook || live.kind.container() || o.history.has(loseRecords) {
			continue
		}
		recognisable := o.isStored(hook) || (o.chart.labelled && !hook.inList && !live.kind.clusterScoped())
		if hook.generateName { // it has no labels here, and each revision records only its own run
			recognisable = !o.history.has(upgradeAndPrune) && (o.watcher == nil || !o.watcher.missesUninstall || !hook.isDeleteHook())
		}
		if recognisable && o.mustNotStay(live) && !o.after.lost(live) {
			o.brokeOn(notRemoved, live, listedAs(o.real.outcomeOf(live.uid)))
		}
	}
}

func (o *oracle) checkNoWorseThanHelm() {
	switch {
	case o.real.code == 0, o.stoppedAtObstacle(o.real):
	case o.real.code == 1 && len(o.real.writes) == 0:
		if o.real.report.Error == "" || (!o.hasGroundsToRefuse() && !o.wouldLoseBoundClaim()) {
			o.broke(groundlessRefusal, o.real.String())
		}
	default:
		o.broke(worseThanHelm, o.real.String())
	}
}

// hasGroundsToRefuse reports whether a CRD or Namespace that Helm deletes holds more than what Helm deletes, or a delete
// hook's name is taken by an object that cannot simply be left as it is.
func (o *oracle) hasGroundsToRefuse() bool {
	return slices.ContainsFunc(o.before.sorted(), func(live *object) bool {
		source := o.chart.find(live.ref)
		if source == nil {
			return false
		}
		if o.runsOnUninstall(source) && !source.generateName {
			cannotRun := live.kind.runsToCompletion() && (source.keep || !source.deletedByPolicy())
			if cannotRun || o.origin(live).maker == someoneElse {
				return true
			}
		}
		takesOthers := slices.ContainsFunc(o.before.contentsOf(live), func(inside *object) bool { return !o.goesUnderHelm(inside) })
		return takesOthers && o.goesUnderHelm(live) && !o.flags.allowCollateral
	})
}

// outcomeOf returns what the report says of an object, or "" if it does not list it.
func (r tidyRun) outcomeOf(uid types.UID) scene.Outcome {
	for _, entry := range r.report.Objects {
		if entry.UID == uid {
			return entry.Outcome
		}
	}
	return ""
}

func listedAs(outcome scene.Outcome) string {
	if outcome == "" {
		return "not listed"
	}
	return "listed as " + string(outcome)
}

func targetOf(write lab.Request) ref {
	target := ref{kind(write.Object.Resource), write.Object.Namespace, write.Object.Name}
	for k, resource := range resources {
		if resource.Resource == write.Object.Resource {
			target.kind = k
		}
	}
	if target.kind.clusterScoped() {
		target.namespace = "" // the audit log puts a Namespace inside itself
	}
	return target
}

// creates reports whether the request creates that hook. The audit log has no name for an object with generateName.
func creates(write lab.Request, hook *chartObject) bool {
	target := targetOf(write)
	if target.name == "" && hook.generateName {
		target.name = hook.name
	}
	return write.Verb == "create" && hook.named(target)
}

func preconditionOf(write lab.Request) types.UID {
	if conditions := write.DeleteOptions.Preconditions; conditions != nil && conditions.UID != nil {
		return *conditions.UID
	}
	return ""
}
