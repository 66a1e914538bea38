package differential

import (
	"context"
	"fmt"
)

// This file is about a user who decides later, when only the marks say what the release has left.

const leftByLabel = "helm-tidy/left-by"

func (o *object) marked() bool { return o.labels[leftByLabel] == releaseName }

func (e *evidence) decidesLater() bool {
	return e.late && e.real.code == 0 && !e.wasRedeployed() && len(e.after.filter((*object).marked)) > 0
}

func (e *evidence) deleteAllLater(ctx context.Context) error {
	return e.paste(ctx, []string{fmt.Sprintf("helm tidy uninstall %s --namespace=%s --delete-all", releaseName, e.home)})
}

// mayBeMarked reports whether a write to a guarded object can be its mark. No flag lifts the guards that are named here.
func (o *oracle) mayBeMarked(live *object) bool {
	why := o.guarded[live]
	return o.origin(live).ofTheRelease() && why != otherDeployer && (why != keepPolicy || live.kind == crd) && o.after[live.uid].marked()
}

// checkLateDeleteAll holds the second run to the guards that an uninstall with --delete-all has.
func (o *oracle) checkLateDeleteAll() {
	if !o.decidesLater() {
		return
	}
	late, withFlags := *o.evidence, *o.twin
	late.twin, late.after, late.leftForLater = &withFlags, o.hints.after, o.after
	late.flags.deleteAll, late.flags.deleteData, late.flags.deleteCRDs, late.flags.deleteGenerated, late.flags.deleteNamespace = true, true, true, true, true
	late.flags.keepHistory, late.flags.allowCollateral = false, false
	later := newOracle(&late)
	for _, live := range o.before.sorted() {
		switch why := later.guarded[live]; {
		case o.after.lost(live) || live.terminating:
		case late.after.lost(live) && why != "":
			o.brokeOn(wrongDeletion, live, "by a late --delete-all, though "+string(why))
		case !late.after.lost(live) && o.after[live.uid].marked() && why == "" && later.mustNotStay(live) && !later.hasStayingUser(live) &&
			len(late.after.contentsOf(live)) == 0 && len(o.obstacles()) == 0:
			o.brokeOn(flagIgnored, live, "it is marked, and stays despite a late --delete-all")
		}
	}
}
