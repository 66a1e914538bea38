package e2e

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

func TestAWatcherThatIsKilledAtEachOfItsWritesStillFinishes(t *testing.T) {
	t.Parallel()
	for _, moment := range []faultproxy.Moment{faultproxy.Before, faultproxy.After} {
		t.Run(string(moment), func(t *testing.T) {
			s := scene.New(t, scene.CollectorOff)
			w := watcher{t: t, scene: s, state: s.Neighbour()}
			s.Install(s.NewChart(hooked("shop") + workloadWith("Deployment", "web", "", "")))
			// Nothing but its owner ties the second of these to the release, so the journal has to.
			s.Create(configMapWith("grandchild", ""), s.Create(configMapWith("child", ""), s.Get("ConfigMap/shop-settings")))
			stranger := scene.Ref(s.Create(configMapWith("stranger", ""), goneOwner(s, "someone-elses")))
			s.Settle(1)

			// Each life ends at its first write or, where that is not to land, at its second.
			lifeUntil := func(done func() bool) {
				nth := faultproxy.NthWrite(map[faultproxy.Moment]int{faultproxy.After: 1, faultproxy.Before: 2}[moment])
				gate := faultproxy.NewGate(moment, func(r *faultproxy.Request) bool { return !strings.Contains(r.URL.Path, "accessreviews") && nth(r) })
				life := w.launch(s.Through(gate.Rule), "--grace=0s")
				s.Until("the watcher to write", func() bool { return gate.Reached() != "" || done() })
				life.Kill()
				t.Logf("killed %s %s", moment, gate.Reached())
			}
			lifeUntil(func() bool { return len(w.inventories()) == 1 })
			s.Helm("uninstall", scene.Release).Exits(0)
			finished := func() bool { return len(w.inventories()) == 0 }
			for lives := 0; !finished(); lives++ {
				require.Less(t, lives, 20)
				if len(s.Contents()) == 1 { // from here on the Event is each life's first write
					w.another(s, "--grace=0s").awaitInventories(0)
				} else {
					lifeUntil(finished)
				}
			}
			s.HoldsOnly(stranger)
		})
	}
}

func TestAReinstallStopsTheWatcher(t *testing.T) {
	s := scene.New(t)
	s.Patch("Namespace/"+s.Namespace, deleteDataLabel)
	// The gate holds the watch's events too, so only the check before the write can tell.
	var reports atomic.Int32
	gate := faultproxy.NewGate(faultproxy.Before, func(r *faultproxy.Request) bool {
		return r.Is(http.MethodGet, "/persistentvolumeclaims") && reports.Add(1) == 1
	})
	w := watcher{t: t, scene: s, state: s.Neighbour()}.another(s.Through(gate.Rule))
	chart := s.NewChart(hooked("shop") + databaseUsing("login"))
	s.Install(chart)
	w.awaitFollowed(s, scene.Record)
	claim := s.Settle(1)[databaseClaim]
	s.Helm("uninstall", scene.Release).Exits(0)
	s.Until("the watcher to survey", func() bool { return gate.Reached() != "" })

	s.Install(chart)
	before := s.Settle(1)
	gate.Open()
	w.hasHadItsTurn()
	s.Unchanged(before)
	assert.Equal(t, claim, before[databaseClaim])
}

func TestTwoWatchersAndTidyUninstallDoNotGetInEachOthersWay(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	first := startWatcher(t, s, "--grace=0s")
	second := first.another(s, "--grace=0s")
	stranger := lookAlike(s)
	first.install("blog", hooked("blog")+workloadWith("Deployment", "blog", "", ""))
	first.install(scene.Release, hooked("shop")+workloadWith("Deployment", "web", "nodeName: "+lab.SlowNode, "")+jobWith("farewell", "app", hookOn("post-delete")))
	s.Until("the pods", func() bool { return len(s.Contents().Refs("Pod/blog", "Pod/web")) == 2 })

	s.Helm("uninstall", "blog").Exits(0)
	s.Uninstall().Exits(0).Lists("removed", "hook", "Job/farewell")
	for _, w := range []watcher{first, second} {
		w.awaitReport("blog", `"clean":true`)
		w.awaitReport(scene.Release, `"clean":true`)
		assert.NotContains(t, w.Output(), `"level":"ERROR"`)
	}
	s.HoldsOnly(stranger)
	first.awaitInventories(0)
}

func TestAStandbyTakesOverWhenTheLeaderStops(t *testing.T) {
	s := scene.New(t)
	leader := startWatcher(t, s, "--leader-elect")
	standby := leader.launch(s, "--leader-elect")
	leader.install(scene.Release, hooked("shop"))
	assert.NotContains(t, standby.Output(), "Watching")

	leader.Terminate()
	leader.Wait().Exits(0)
	s.Helm("uninstall", scene.Release).Exits(0)
	standby.awaitReport(scene.Release)
	s.HoldsOnly()
}

func TestTheWatcherCatchesUpAfterItsWatchIsCutAndHasExpired(t *testing.T) {
	s := scene.New(t)
	var down atomic.Bool
	var expired atomic.Int32
	proxy, err := faultproxy.Start(s.Account, func(r *faultproxy.Request) faultproxy.Fault {
		query := r.URL.Query()
		switch resumes := query.Get("watch") == "true" && query.Get("sendInitialEvents") == "" && query.Get("resourceVersion") != ""; {
		case down.Load():
			return faultproxy.DropRequest
		case resumes && strings.HasSuffix(r.URL.Path, "/secrets") && expired.Add(1) == 1:
			return faultproxy.Expire
		}
		return faultproxy.None
	})
	require.NoError(t, err)
	t.Cleanup(proxy.Stop)
	w := watcher{t: t, scene: s, state: s.Neighbour()}.another(s.As(proxy.Account))
	w.install(scene.Release, hooked("shop"))
	w.install("blog", hooked("blog"))
	proxy.Cut()
	s.Until("the watch to be resumed, and told that it has expired", func() bool { return expired.Load() > 0 })

	down.Store(true)
	proxy.Cut()
	s.Helm("uninstall", scene.Release).Exits(0)
	down.Store(false)
	w.awaitReport(scene.Release)
	s.HoldsOnly("ConfigMap/blog-settings", "ConfigMap/blog-hook", recordOf("blog", 1))
}

func TestTheWatcherRidesOutARestartOfTheAPIServer(t *testing.T) {
	s := scene.New(t, scene.OwnCluster)
	w := startWatcher(t, s, "--grace=3s")
	w.install(scene.Release, hooked("shop"))
	w.install("blog", hooked("blog"))
	s.Helm("uninstall", scene.Release).Exits(0)
	require.NoError(t, s.Cluster.RestartAPIServer(t.Context(), func() { w.awaitLog("connection refused") }))

	s.AwaitGone("ConfigMap/shop-hook")
	s.Intact("ConfigMap/blog-hook")
	s.Helm("uninstall", "blog").Exits(0)
	s.AwaitGone("ConfigMap/blog-hook")
}

func TestAReleaseThatCannotBeFinishedHoldsUpNoOtherAndIsRetried(t *testing.T) {
	s := scene.New(t)
	w := startWatcher(t, s, "--max-deletes=2")
	w.install("stuck", hooked("stuck")+configMapWith("held", hookOn("pre-install")+", "+heldByController))
	w.install("large", hooked("large")+configMapWith("second", hookOn("pre-install"))+configMapWith("third", hookOn("pre-install")))
	s.Helm("uninstall", "stuck", "large").Exits(0)

	assert.Contains(t, awaitEvent(t, s, "TidyRefused", "large").Message, "--max-deletes")
	s.AwaitGone("ConfigMap/stuck-hook")
	w.hasHadItsTurn()
	s.Intact("ConfigMap/large-hook", "ConfigMap/second", "ConfigMap/third")
	assert.Contains(t, awaitEvent(t, s, "TidyIncomplete", "stuck").Message, "ConfigMap/held")

	s.Patch("ConfigMap/held", noFinalizers)
	s.Delete("ConfigMap/third", metav1.DeletePropagationBackground)
	w.awaitInventories(0)
	s.HoldsOnly()
}

func TestAnInventoryThatCannotBeUsedDeletesNothingAndIsReported(t *testing.T) {
	s := scene.New(t)
	w := startWatcher(t, s)
	for _, release := range []string{"one", "two", "three"} {
		w.install(release, hooked(release))
	}
	w.Kill()
	damage := map[string]string{"one": "{data: {version: '3'}}", "two": "{binaryData: {objects.json.gz: AAAA}}", "three": "{data: {release.json: '{'}}"}
	for _, stored := range w.inventories() {
		for release, patch := range damage {
			if strings.Contains(stored.Data["release.json"], `"name":"`+release+`"`) {
				w.state.Patch("ConfigMap/"+stored.Name, patch)
			}
		}
	}
	s.Helm("uninstall", "one", "two").Exits(0)

	w = w.another(s)
	awaitEvent(t, w.state, "InventoryUnusable", "format version 3")
	awaitEvent(t, w.state, "InventoryUnusable", "objects.json.gz")
	w.awaitFollowed(s, recordOf("three", 1)) // made again from its record
	w.hasHadItsTurn()
	s.Intact("ConfigMap/one-hook", "ConfigMap/two-hook")
}

func TestAnInventoryThatIsTooLargeIsReportedAndStillWorks(t *testing.T) {
	s := scene.New(t)
	w := watcher{t: t, scene: s, state: s.Neighbour()}
	w = w.another(s.Through(func(r *faultproxy.Request) faultproxy.Fault {
		if r.Is(http.MethodPost, w.state.Namespace+"/configmaps") {
			return faultproxy.TooLarge
		}
		return faultproxy.None
	}))
	s.Install(s.NewChart(hooked("shop")))
	awaitEvent(t, s, "InventoryTooLarge", "")
	s.Helm("upgrade", scene.Release, s.NewChart(hooked("shop"))).Exits(0)
	w.awaitLog("InventoryTooLarge")

	s.Helm("uninstall", scene.Release).Exits(0)
	s.AwaitGone("ConfigMap/shop-hook")
}

func TestAWatcherWithNothingToDoSendsNoRequest(t *testing.T) {
	s := scene.New(t)
	account, err := s.Cluster.NewAdmin()
	require.NoError(t, err)
	own := s.As(account)
	w := watcher{t: t, scene: s, state: s.Neighbour()}.another(own)
	w.install(scene.Release, hooked("shop"))
	w.install("blog", hooked("blog"))
	s.Delete(scene.Record, metav1.DeletePropagationBackground)
	awaitEvent(t, s, "Abandoned", "")

	s.Until("three seconds without a request", func() bool {
		mark := s.Mark()
		for range 4 {
			awaitNextSecond()
		}
		return !slices.ContainsFunc(own.Requests(mark), func(r lab.Request) bool { return r.Verb != "watch" })
	})
	assert.False(t, slices.ContainsFunc(own.Writes(0), func(r lab.Request) bool { return r.Object.Resource == "secrets" }), "it wrote to a record")
}

func TestTheWatcherNamesABadFlagOrAMissingRightAtOnce(t *testing.T) {
	s := scene.New(t)
	for flags, cause := range map[string]string{
		"--grace=-1s": "--grace", "--trusted-namespaces=a;b": "--trusted-namespaces", "--metrics-bind-address=8080": "host:port",
		"-A": "--state-namespace", "--state-namespace=absent": `"absent" not found`, "-o=yaml": "text or json", "--max-deletes=-1": "--max-deletes",
	} {
		s.Tidy("watch", flags).Exits(1).Says(cause)
	}
	s.WithEnv("HELM_DRIVER=sql").Run(s.Binary(), "watch").Exits(1).Says("HELM_DRIVER")
	asTenant(s, `{apiGroups: [""], resources: [pods, configmaps], verbs: ["*"]}`).Tidy("watch").Exits(1).Says("may not", "watch secrets in namespace "+s.Namespace)
}
