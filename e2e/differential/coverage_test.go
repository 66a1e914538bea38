package differential

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
)

// situations has a test for each sort of draw. It goes by what happened, since a draw's stranger may find no room, and its
// cut may never be reached.
var situations = map[string]func(e *evidence) bool{
	"a bound claim of the manifest is kept": func(e *evidence) bool {
		return e.cleanWith(func(o *object) bool { return e.inLatestManifest(o) && e.holdsVolume(o) && !e.flags.deleteData })
	},
	"a bound claim goes with the flag": func(e *evidence) bool {
		return e.cleanWith(func(o *object) bool { return e.holdsVolume(o) && e.flags.deleteData && e.after.lost(o) })
	},
	"a bound claim is disposable": func(e *evidence) bool {
		return e.cleanWith(func(o *object) bool { return e.bound[o.uid] && e.isDisposable(o) })
	},
	"a bound claim would go with its owner": func(e *evidence) bool { return e.real.code == 1 && newOracle(e).wouldLoseBoundClaim() },
	"a password is kept":                    func(e *evidence) bool { return e.cleanWith(e.isPassword) },
	"a stranger's pod is a user":            usedBy(pod),
	"a template at zero replicas is a user": usedBy(deployment),
	"a CronJob is a user":                   usedBy(cronJob),
	"a binding is a user":                   usedBy(roleBinding, clusterRoleBinding),
	"a stranger redeploys during the run":   (*evidence).wasRedeployed,
	"a user comes during the run": func(e *evidence) bool {
		return slices.ContainsFunc(e.intruded.sorted(), func(o *object) bool { return len(e.planted[o.uid].uses) > 0 })
	},
	"pods are orphaned on purpose": func(e *evidence) bool {
		return !e.flags.deleteAbandoned && slices.ContainsFunc(e.before.sorted(), e.isDeliberateOrphan)
	},
	"a dry run misses a read":        func(e *evidence) bool { return e.blindDryRun.missedRead },
	"a real run is forbidden a read": func(e *evidence) bool { return e.real.missedRead && e.hidden.answer == faultproxy.Forbid },
	"a read of a real run fails":     func(e *evidence) bool { return e.real.missedRead && e.hidden.answer != faultproxy.Forbid },
	"an attempt is cut":              func(e *evidence) bool { return e.cut != nil },
	"an attempt's backup is months old": func(e *evidence) bool {
		return e.cut != nil && e.cut.backedUp && e.attempt.monthsOld && !e.cut.uninstalling
	},
	"the watcher finishes": func(e *evidence) bool { return e.watcher != nil && e.real.code == 0 },
	"a late --delete-all removes what is marked": func(e *evidence) bool {
		return e.decidesLater() && slices.ContainsFunc(e.after.filter((*object).marked), e.hints.after.lost)
	},
	"a prune removes what was shed": func(e *evidence) bool {
		return e.pruned != nil && slices.ContainsFunc(e.pruned.before.filter(e.pruned.isPlainlyShed), e.pruned.after.lost)
	},
	"a prune follows a failed upgrade":       func(e *evidence) bool { return e.pruned != nil && len(e.pruned.current) > 1 },
	"hints are run":                          func(e *evidence) bool { return e.hints != nil },
	"a rollback needs what the run has left": func(e *evidence) bool { return e.rollback != nil && e.cleanWith(e.isUsedByKeptHistory) },
	"a plain Job is post-rendered":           func(e *evidence) bool { return e.renderedJobs > 0 },
	"plain Helm uninstalls a twin":           func(e *evidence) bool { return e.plain != nil },
}

func (e *evidence) cleanWith(matches func(*object) bool) bool {
	return e.real.code == 0 && slices.ContainsFunc(e.before.sorted(), matches)
}

// usedBy tests for a stranger of one of those kinds that uses something which plain Helm would leave.
func usedBy(kinds ...kind) func(*evidence) bool {
	return func(e *evidence) bool {
		return e.cleanWith(func(user *object) bool {
			return slices.Contains(kinds, user.kind) && slices.ContainsFunc(e.planted[user.uid].uses, func(u use) bool {
				used := e.before.find(u.ref)
				return used != nil && e.origin(used).ofTheRelease() && !e.inLatestManifest(used)
			})
		})
	}
}

// coverage notes the seeds that met each situation.
type coverage struct {
	mu    sync.Mutex
	seeds map[string][]seed
}

func (c *coverage) note(e *evidence) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, met := range situations {
		if met(e) {
			c.seeds[name] = append(c.seeds[name], e.seed)
		}
	}
}

func (c *coverage) missing() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(situations)), func(name string) bool { return len(c.seeds[name]) > 0 })
}

func (c *coverage) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(situations)) {
		seeds := slices.Sorted(slices.Values(c.seeds[name]))
		fmt.Fprintf(&text, "%5d  %s; the first seeds: %v\n", len(seeds), name, seeds[:min(len(seeds), 8)])
	}
	return text.String()
}
