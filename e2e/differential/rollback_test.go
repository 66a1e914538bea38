package differential

import (
	"context"
	"fmt"
	"slices"
	"strconv"
)

// This file is about undoing an uninstall that kept the history.

// rolledBack is what came of `helm rollback`.
type rolledBack struct {
	exit
	after snapshot
}

// canRollBack is true if the run has uninstalled a working release, and was not asked to remove the kinds that it needs.
func (e *evidence) canRollBack() bool {
	return e.flags.keepHistory && e.history.installed() && e.real.code == 0 && !e.wasRedeployed() && !e.lostNameToStranger() &&
		e.history[len(e.history)-1].failsAt == "" && (!e.flags.deleteCRDs || e.chart.find(e.home.widgetCRD()) == nil)
}

// lostNameToStranger is true if another release has adopted an object of the manifest. Helm 4 then refuses to roll back.
func (e *evidence) lostNameToStranger() bool {
	return slices.ContainsFunc(e.after.sorted(), func(o *object) bool {
		listed := e.chart.find(o.ref)
		return listed != nil && listed.role == inManifest && e.origin(o).ofNeighbour
	})
}

// rollBack runs no hooks, so that a rollback hook cannot put back what the uninstall should have left.
func (e *evidence) rollBack(ctx context.Context) (err error) {
	e.rollback = &rolledBack{}
	e.rollback.exit, err = e.admin.runHelm(ctx, "rollback", releaseName, strconv.Itoa(e.history.revisions()), "--no-hooks", helmTimeout)
	if err != nil {
		return err
	}
	e.rollback.after, err = e.snapshot(ctx)
	return err
}

func (o *oracle) checkRollback() {
	if o.rollback == nil {
		return
	}
	if o.rollback.code != 0 {
		o.broke(rollbackBroken, "helm rollback: "+o.rollback.String())
		return
	}
	for _, used := range o.before.sorted() {
		needed := slices.ContainsFunc(o.neededThrough(used), func(name ref) bool { return dependsOn(o.usesOfLastManifest(), name) })
		replaced := o.replacedAsDeleteHook(used)
		if !needed || o.isNamedByFlag(used) || o.isDisposable(used) || (replaced && !o.origin(used).source.outlivesItsRun()) {
			continue
		}
		// The stored manifest makes an account or a plain Secret again just as it was. It cannot do that for data.
		madeAgain := replaced || o.deletedAsManifest(used)
		if !o.rollback.after.has(used.ref) || (!madeAgain && o.rollback.after.lost(used)) {
			o.brokeOn(rollbackBroken, used, fmt.Sprintf("the pods do not find the same %s", used.kind))
		}
	}
}
