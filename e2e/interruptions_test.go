package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

var collectorSettings = map[string][]scene.Option{"collector on": nil, "collector off": {scene.CollectorOff}}

// everyInterruption reports whether TIDY_INTERRUPTIONS asks for the full run instead of the sample.
func everyInterruption(t *testing.T) bool {
	t.Helper()
	choice := cmp.Or(os.Getenv("TIDY_INTERRUPTIONS"), "sample")
	require.Contains(t, []string{"sample", "full"}, choice, "TIDY_INTERRUPTIONS")
	return choice == "full"
}

// countWrites uninstalls a new site without a cut.
func countWrites(t *testing.T, s *scene.Scene) int {
	t.Helper()
	var writes atomic.Int32
	site := newSite(s.Neighbour())
	site.Through(func(r *faultproxy.Request) faultproxy.Fault {
		if r.Writes() {
			writes.Add(1)
		}
		return faultproxy.None
	}).Uninstall(siteFlags...).Exits(0)
	site.isTidy(t)
	return int(writes.Load())
}

// cutAt kills an uninstall of a new site at its nth write, and runs it again. The number of writes varies with what the
// collector does first, so a run that has fewer is cut where it purges the release. It reports whether that happened.
func cutAt(t *testing.T, s *scene.Scene, moment faultproxy.Moment, n int) (atPurge bool) {
	t.Helper()
	site, nth := newSite(s.Neighbour()), faultproxy.NthWrite(n)
	gate := faultproxy.NewGate(moment, func(r *faultproxy.Request) bool {
		atPurge = r.Is(http.MethodDelete, latestRecord)
		return atPurge || nth(r)
	})
	tidy := site.UninstallUpTo(gate, siteFlags...)
	require.NotEmpty(t, gate.Reached(), "the uninstall ended without purging the release:\n%s", tidy.Output())
	tidy.Kill()
	t.Logf("cut %s write %d: %s", moment, n, gate.Reached())
	site.rerun(t)
	return atPurge
}

func TestInterruptedAtAnyWriteARerunReachesTheSameEnd(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		collector string
		moment    faultproxy.Moment
		// sample is where to cut, in percent of the way from the first write to the last.
		sample []int
	}{
		{"collector on", faultproxy.Before, []int{15, 75}},
		{"collector on", faultproxy.After, []int{30, 90}},
		{"collector off", faultproxy.Before, []int{45, 100}},
		{"collector off", faultproxy.After, []int{0, 60}},
	} {
		t.Run(fmt.Sprintf("%s/%s", tc.collector, tc.moment), func(t *testing.T) {
			s := scene.New(t, collectorSettings[tc.collector]...)
			defineWidgetsForNow(t, s)
			writes := countWrites(t, s)
			if everyInterruption(t) {
				n := 1
				for !cutAt(t, s, tc.moment, n) {
					n++
				}
				assert.Greater(t, n, writes/2, "the cuts ended early")
				return
			}
			for _, percent := range tc.sample {
				cutAt(t, s, tc.moment, 1+(writes-1)*percent/100)
			}
		})
	}
}

func TestInterruptedByAFailingServerARerunReachesTheSameEnd(t *testing.T) {
	t.Parallel()
	for i, collector := range []string{"collector on", "collector off"} {
		t.Run(collector, func(t *testing.T) {
			s := scene.New(t, collectorSettings[collector]...)
			defineWidgetsForNow(t, s)
			storms := 2
			if everyInterruption(t) {
				storms = 15
			}
			expired := 0
			for n := range storms {
				seed := uint64(2*n + i)
				site, storm := newSite(s.Neighbour()), faultproxy.NewStorm(seed)
				result := site.Through(storm.Rule).Uninstall(siteFlags...).Omits("panic")
				t.Logf("storm %d in %s: exit %d after faults %v %s", seed, site.Namespace, result.Code, storm.Injected(), result.Report().Error)
				require.NotEmpty(t, storm.Injected())
				expired += storm.Injected()[faultproxy.Expire]
				if result.Code == 0 {
					site.isTidy(t)
				} else {
					site.rerun(t)
				}
			}
			assert.Positive(t, expired, "no page expired")
		})
	}
}

func TestInterruptedByCtrlCItReportsAndResumes(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	defineWidgetsForNow(t, s)
	site := newSite(s)
	tidy, _ := site.UninstallFrozenAt(faultproxy.Before, http.MethodDelete, "/deployments/shop-web", siteFlags...)
	tidy.Interrupt()
	result := tidy.Wait().Lists("removed", "manifest", "Widget/shop-one").Lists("remaining", "", "Deployment/shop-web").Says("interrupted")
	assert.False(t, result.Report().Clean)
	site.rerun(t)
}

func TestInterruptedUnderCascadeOrphanARerunStillOrphans(t *testing.T) {
	s := scene.New(t)
	s.Install("orphaned-pods", s.PostRenderer()...)
	dependents := s.Settle(2).Refs("Pod/", "ReplicaSet/")
	tidy, _ := s.UninstallFrozenAt(faultproxy.After, http.MethodDelete, "/deployments/web", "--cascade=orphan")
	tidy.Kill()
	s.AwaitGone("Deployment/web")

	s.Uninstall().Exits(0).Says("--cascade orphan")
	s.HoldsOnly(dependents...)
	s.Intact(dependents...)
}
