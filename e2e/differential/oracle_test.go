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

func (e *evidence) violations() []violation {
	o := &oracle{evidence: e, guarded: e.guards()}
	o.checkEveryObjectIsExplained()
	o.checkGuardedObjectsStayed()
	o.checkWrites()
	o.checkWhatWentWasListed()
	if e.real.code == 0 {
		o.checkReportIsTrue()
		o.checkManifestWent()
		o.checkHooksWent()
		o.checkWhatItsPodMadeWent()
		o.checkFlags()
	}
	if e.plain.code == 0 {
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
	for _, write := range o.dryRun.writes {
		o.broke(dryRunWrote, write.String())
	}
	for _, write := range o.real.writes {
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
	if o.isRecord(target) {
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
	switch {
	case live == nil && !o.originOf(&object{ref: target}, nil).ofTheRelease():
		return string(notTheReleases)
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
		return outcome == removed || (outcome == remaining && o.real.code != 0) || o.real.resumed
	}
	for _, live := range o.before.sorted() {
		if !o.after.lost(live) || o.isRecord(live.ref) {
			continue
		}
		if outcome := o.dryRun.outcomeOf(live.uid); outcome != planned && !live.terminating {
			o.brokeOn(notInDryRun, live, listedAs(outcome))
		}
		if outcome := o.real.outcomeOf(live.uid); !reported(outcome) {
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
		if outcome := o.real.outcomeOf(live.uid); o.mustBeListed(live) && outcome != kept && outcome != removed {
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
	if live.kind == lease {
		return false // only a pod that goes ties it to the release, and then checkWhatItsPodMadeWent applies
	}
	earlier := o.before[live.uid]
	return earlier == nil || !o.sharedWithStranger(earlier)
}

func (d draw) isStored(source *chartObject) bool {
	return !d.history.has(loseRecords) && slices.ContainsFunc(d.history.storedVersions(), source.in)
}

func (o *oracle) sharedWithStranger(live *object) bool {
	return o.origin(live).maker == someoneElse || slices.ContainsFunc(o.before.ownersOf(live), o.sharedWithStranger)
}

// checkManifestWent keeps tidy from passing by listing everything as kept: what Helm and a working collector remove must go.
func (o *oracle) checkManifestWent() {
	var mustGo func(live *object) bool
	mustGo = func(live *object) bool {
		owners := o.before.ownersOf(live)
		followsOwner := len(owners) == 1 && mustGo(owners[0]) && o.ownGuard(live) == "" && !o.underOrphanFinalizer(live) &&
			o.flags.cascade != orphan && !o.ownsAnythingGuarded(live)
		abandoned := o.isAbandoned(live) && o.ownGuard(live) == "" && !o.ownsAnythingGuarded(live)
		return o.deletedAsManifest(live) || abandoned || followsOwner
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
			recognisable = !o.history.has(upgradeAndPrune)
		}
		if recognisable && o.ownGuard(live) == "" && !o.ownsAnythingGuarded(live) && !o.after.lost(live) {
			o.brokeOn(notRemoved, live, listedAs(o.real.outcomeOf(live.uid)))
		}
	}
}

func (o *oracle) ownsAnythingGuarded(live *object) bool {
	return slices.ContainsFunc(o.before.dependentsOf(live), func(dependent *object) bool {
		return o.ownGuard(dependent) != "" || o.ownsAnythingGuarded(dependent)
	})
}

func (o *oracle) checkNoWorseThanHelm() {
	switch {
	case o.real.code == 0, o.stoppedAtObstacle(o.real):
	case o.real.code == 1 && len(o.real.writes) == 0:
		if o.real.report.Error == "" || !o.hasGroundsToRefuse() {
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
