package differential

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// This file is about an earlier uninstall that was killed, a moment or three months before the one that is judged.

const backupHook = "backup"

// attempt is an uninstall that is killed just before one of its writes.
type attempt struct {
	// cutAt counts from the first write or, with afterBackup, from the one after the backup hook's creation.
	cutAt       int
	afterBackup bool
	monthsOld   bool
}

func (d *draw) drawAttempt(r dice) {
	d.attempt = &attempt{cutAt: 1 + r.IntN(8), monthsOld: r.chance(60)}
	if !d.flags.noHooks && r.chance(70) {
		d.add(&chartObject{ref: d.home.ref(job, backupHook), role: asHook, events: []hookEvent{preDelete}})
		d.attempt.afterBackup, d.attempt.cutAt = true, pick(r, 1, 2, 2, 2, 2, 3, 5)
	}
}

// cutRun is what a killed attempt left.
type cutRun struct {
	writes []lab.Request
	// backedUp is true if its record says that the backup hook has succeeded, and uninstalling if it has that status.
	backedUp, uninstalling bool
}

var errCut = errors.New("the attempt was killed, as drawn")

// runAttempt sets e.cut if the attempt got as far as its cut. Otherwise it has run to its end, and is returned.
func (e *evidence) runAttempt(ctx context.Context, timeout time.Duration) (tidyRun, error) {
	running, kill := context.WithCancelCause(ctx)
	defer kill(nil)
	var mu sync.Mutex
	left, counting := e.attempt.cutAt, !e.attempt.afterBackup
	u, err := e.newUser(func(r *faultproxy.Request) faultproxy.Fault {
		mu.Lock()
		defer mu.Unlock()
		if counting && changesSomething(r) {
			left--
		}
		if left <= 0 {
			kill(errCut)
			return faultproxy.DropRequest
		}
		if changesSomething(r) {
			r.Land() // so that no write is still on its way when the record is read
		}
		// Hooks run in the order of their names, and the backup's comes first among the Jobs.
		counting = counting || r.Is(http.MethodPost, "/jobs")
		return faultproxy.None
	})
	defer u.stop()
	if err != nil {
		return tidyRun{}, err
	}
	run, err := e.runTidy(running, u, timeout)
	if !errors.Is(err, errCut) {
		return run, err
	}
	e.cut = &cutRun{}
	if e.cut.writes, err = e.writesBy(u); err != nil {
		return run, err
	}
	return run, e.readAndAgeRecord(ctx)
}

func (e *evidence) readAndAgeRecord(ctx context.Context) error {
	latest, err := e.latestRecord(ctx)
	if err != nil || latest == nil { // a cut just before the Namespace's delete finds the records purged
		return err
	}
	e.cut.uninstalling = strings.HasPrefix(latest.secret.Labels["status"], "uninstall")
	backup := slices.IndexFunc(latest.hooks, func(h storedHook) bool { return h.name == backupHook && h.lastRun.Phase == "Succeeded" })
	if e.cut.backedUp = backup >= 0; !e.cut.backedUp || !e.attempt.monthsOld {
		return nil
	}
	then := time.Now().AddDate(0, -3, 0).UTC().Format(time.RFC3339)
	latest.hooks[backup].lastRun.StartedAt, latest.hooks[backup].lastRun.CompletedAt = then, then
	return e.storeRecord(ctx, latest)
}

func (o *oracle) checkEarlierAttempt() {
	if o.cut == nil || !o.cut.backedUp {
		return
	}
	ranAgain := o.lastCreationOf(o.chart.find(o.home.ref(job, backupHook))) >= len(o.cut.writes)
	deletesBegun := slices.ContainsFunc(o.cut.writes, func(write lab.Request) bool {
		deleted := o.before[preconditionOf(write)]
		return deleted != nil && o.inLatestManifest(deleted)
	})
	// A hook that fails ends the attempt, and the next one starts afresh.
	switch {
	case ranAgain && (deletesBegun || (!o.attempt.monthsOld && !o.hasFailingDeleteHook())):
		o.broke(repeatedHook, "Job/"+backupHook)
	case !ranAgain && o.attempt.monthsOld && !o.cut.uninstalling && o.real.code == 0:
		o.broke(staleHook, "Job/"+backupHook+" last ran three months ago, and nothing had been deleted")
	}
}
