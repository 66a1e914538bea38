package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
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

// cutAt kills an uninstall of a new site at its nth write, and runs it again. It reports whether there was such a write.
func cutAt(t *testing.T, s *scene.Scene, moment faultproxy.Moment, n int) bool {
	t.Helper()
	site := newSite(s.Neighbour())
	gate := faultproxy.NewGate(moment, faultproxy.NthWrite(n))
	tidy := site.UninstallUpTo(gate, siteFlags...)
	if gate.Reached() == "" {
		tidy.Wait().Exits(0)
		site.isTidy(t)
		return false
	}
	tidy.Kill()
	t.Logf("cut %s write %d: %s", moment, n, gate.Reached())
	site.rerun(t)
	return true
}

func TestInterruptedAtAnyWriteARerunReachesTheSameEnd(t *testing.T) {
	// An uninstall of the site takes at least so many writes, even if the collector does all that it can.
	const fewestWrites = 18
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	for _, collector := range []string{"collector on", "collector off"} {
		for _, moment := range []faultproxy.Moment{faultproxy.Before, faultproxy.After} {
			sample := random.Perm(fewestWrites)[:2]
			t.Run(fmt.Sprintf("%s/%s", collector, moment), func(t *testing.T) {
				s := scene.New(t, collectorSettings[collector]...)
				defineWidgetsForNow(t, s)
				if !everyInterruption(t) {
					for _, i := range sample {
						require.True(t, cutAt(t, s, moment, i+1), "there was no write %d", i+1)
					}
					return
				}
				n := 1
				for cutAt(t, s, moment, n) {
					n++
				}
				assert.Greater(t, n, fewestWrites)
			})
		}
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
