package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// lookAlike creates a ConfigMap that has the release's prefix and labels, and is not the release's.
func lookAlike(s *scene.Scene) string {
	return scene.Ref(s.Create(configMapNamed("shop-look-alike", "app.kubernetes.io/instance: shop, app.kubernetes.io/managed-by: Helm")))
}

func failAnUpgrade(s *scene.Scene) {
	s.Install("failed-upgrade")
	s.Helm("upgrade", scene.Release, s.Chart("failed-upgrade"), "--set=generation=second,broken=true").Exits(1)
}

func TestWhatOnlyAnEarlierRevisionListsGoes(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		plain := s.Neighbour()
		failAnUpgrade(plain)
		plain.Helm("uninstall", scene.Release).Exits(0)
		plain.HoldsOnly("ConfigMap/shop-first")

		failAnUpgrade(s)
		result := s.Uninstall().Exits(0).Lists("removed", "manifest", "ConfigMap/shop-first")
		assert.Equal(t, "tidy", result.Entry("ConfigMap/shop-first").By)
		s.HoldsOnly()
		plain.Intact("ConfigMap/shop-first")
	})
}

func TestANameThatAnEarlierRevisionGaveUpIsItsNewOwners(t *testing.T) {
	s := scene.New(t)
	s.Install("failed-upgrade")
	for _, generation := range []string{"second", "third"} {
		s.Helm("upgrade", scene.Release, s.Chart("failed-upgrade"), "--set=generation="+generation).Exits(0)
	}
	s.Create(configMapNamed("shop-first", "app.kubernetes.io/managed-by: Helm"))
	s.InstallAs("heir", s.NewChart(configMapNamed("shop-second", "")))

	s.Uninstall().Exits(0).Lists("removed", "manifest", "ConfigMap/shop-third")
	s.HoldsOnly("ConfigMap/shop-first", "ConfigMap/shop-second", "Secret/sh.helm.release.v1.heir.v1")
}

func TestAReleaseGoesWhateverItsStatus(t *testing.T) {
	const chart = "stuck-status"
	killInHook := func(s *scene.Scene, args ...string) {
		helm := s.Start(s.HelmBinary.Path, args...)
		s.Until("the hook to run", func() bool { return len(s.List("Pod")) > 0 })
		helm.Kill()
	}
	for status, reach := range map[string]func(*scene.Scene){
		"failed": func(s *scene.Scene) { s.Helm("install", scene.Release, s.Chart(chart), "--set=image=fail").Exits(1) },
		"pending-install": func(s *scene.Scene) {
			killInHook(s, "install", scene.Release, s.Chart(chart), "--set=image=hang")
		},
		"pending-upgrade": func(s *scene.Scene) {
			s.Install(chart, "--set=event=post-upgrade")
			killInHook(s, "upgrade", scene.Release, s.Chart(chart), "--set=event=post-upgrade,image=hang,generation=second")
		},
		"pending-rollback": func(s *scene.Scene) {
			s.Install(chart, "--set=event=pre-rollback,image=hang")
			s.Helm("upgrade", scene.Release, s.Chart(chart), "--set=event=pre-rollback,generation=second").Exits(0)
			killInHook(s, "rollback", scene.Release, "1")
		},
		"uninstalling": func(s *scene.Scene) {
			s.Install(chart, "--set=event=post-delete")
			gate := faultproxy.NewGate(faultproxy.Before, func(r *faultproxy.Request) bool { return r.Is(http.MethodDelete, "/shop-first") })
			helm := s.Through(gate.Rule).Start(s.HelmBinary.Path, "uninstall", scene.Release)
			s.Until("Helm's first delete", func() bool { return gate.Reached() != "" })
			helm.Kill()
		},
	} {
		t.Run(status, func(t *testing.T) {
			s := scene.New(t, scene.CollectorOff)
			stranger := lookAlike(s)
			reach(s)
			require.Equal(t, status, helmStatus(t, s).Status)
			s.Uninstall().Exits(0).Lists("removed", "hook", "Job/shop-step")
			s.HoldsOnly(stranger)
		})
	}
}

func TestAnInstallThatFailedOnAStrangersNameLeavesTheStranger(t *testing.T) {
	s := scene.New(t)
	s.Helm("install", scene.Release, s.Chart("stuck-status"), "--set=event=pre-install,image=fail").Exits(1)
	s.InstallAs("heir", s.NewChart(configMapNamed("shop-first", "")))
	s.Uninstall().Exits(0).Lists("kept", "other-release", "ConfigMap/shop-first")
	s.HoldsOnly("ConfigMap/shop-first", "Secret/sh.helm.release.v1.heir.v1")
}

func TestOldHistoryLosesOnlyWhatDanglesAndItsRecord(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Install("recreated-object")
	before := s.Settle(1)
	s.Helm("uninstall", scene.Release, "--keep-history").Exits(0)
	successor := scene.Ref(s.Create(configMapNamed("shop-state", "")))

	s.Uninstall().Exits(0).Lists("removed", "dangling", before.Refs("ReplicaSet/")...)
	s.HoldsOnly(successor)
}

// withoutDiscoveryCache is a machine that has never seen the cluster, such as a CI runner.
func withoutDiscoveryCache(t *testing.T, s *scene.Scene) *scene.Scene {
	return s.WithEnv("KUBECACHEDIR=" + t.TempDir())
}

func awaitUnserved(s *scene.Scene, groupVersion string) {
	s.Until(groupVersion+" to be withdrawn", func() bool {
		_, lists, _ := s.Cluster.Client.Discovery().ServerGroupsAndResources() // other tests' groups come and go
		for _, list := range lists {
			if list.GroupVersion == groupVersion && len(list.APIResources) > 0 {
				return false
			}
		}
		return len(lists) > 0
	})
}

func TestAKindThatIsNoLongerServedIsNoError(t *testing.T) {
	s := scene.New(t)
	definition := scene.Ref(s.DefineWidgets())
	plain, stranger := s.Neighbour(), lookAlike(s)
	plain.Install("kind-no-longer-served", "--set=group="+s.Group)
	s.Install("kind-no-longer-served")
	s.Delete(definition, metav1.DeletePropagationBackground)
	s.AwaitGone(definition)
	awaitUnserved(s, s.Group+"/v1")

	withoutDiscoveryCache(t, plain).Helm("uninstall", scene.Release, "--no-hooks").Exits(1)
	s.Uninstall().Exits(0).Lists("removed", "manifest", "ConfigMap/shop-settings").Says("shop-farewell", "skipped")
	s.HoldsOnly(stranger)
	plain.Intact("ConfigMap/shop-settings")
}

const anySchema = "schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}"

func TestAKindThatMovedToANewerVersionIsFoundThere(t *testing.T) {
	s := scene.New(t)
	definition := scene.Ref(s.DefineWidgets())
	plain := s.Neighbour()
	plain.Install("kind-no-longer-served", "--set=group="+s.Group)
	s.Install("kind-no-longer-served")
	s.Create("{apiVersion: $GROUP/v1, kind: Widget, metadata: {name: shop-two}}")
	s.Patch(definition, "{spec: {versions: [{name: v1, served: false, storage: false, "+anySchema+"}, {name: v2, served: true, storage: true, "+anySchema+"}]}}")
	awaitUnserved(s, s.Group+"/v1")

	withoutDiscoveryCache(t, plain).Helm("uninstall", scene.Release, "--no-hooks").Exits(1)
	s.Uninstall("--delete-data").Exits(0).Lists("removed", "manifest", "Widget/shop-one").Lists("removed", "hook", "Widget/shop-farewell")
	s.HoldsOnly("Widget/shop-two")
	plain.Intact("Widget/shop-one")
}

func TestWhatAControllerCreatesAgainBehindTheDeleteGoes(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	stranger := lookAlike(s)
	s.Install("recreated-object")
	s.Settle(1)
	tidy, gate := s.UninstallFrozenAt(faultproxy.After, http.MethodDelete, "/configmaps/shop-state")
	s.By("statekeeper").Create(configMapWith("shop-state", ""))
	gate.Open()

	entries := tidy.Wait().Exits(0).Report().Entries("ConfigMap/shop-state")
	require.Len(t, entries, 2, "each UID has its entry")
	assert.ElementsMatch(t, []string{"helm", "tidy"}, []string{entries[0].By, entries[1].By})
	s.HoldsOnly(stranger)
}
