package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// asNamespaceAdmin returns the scene with its commands run under the built-in role admin, in its namespace alone.
func asNamespaceAdmin(t *testing.T, s *scene.Scene) *scene.Scene {
	t.Helper()
	s.Create(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: tenant}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: tenant},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}, subjects: [{kind: ServiceAccount, name: tenant}]}`)
	admin := s.As(s.ServiceAccount("tenant"))
	// The role is aggregated from others, the last of which gives it pods to read.
	s.Until("the role to apply", func() bool { return sweeper{t: t, scene: s, account: admin}.may("list", "pods", s.Namespace) })
	return admin
}

func TestANamespacesAdminInstallsAllOfTheChart(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		admin := asNamespaceAdmin(t, s)
		install := []string{"upgrade", "--install", "tidy", s.Checkout.Path("deploy", "sweeper")}
		admin.Helm(install...).Exits(0).Says("rbac.beyondAdmin=true")
		admin.Helm(append(install, "--set=jobs.enabled=true,rbac.readReleaseRecords=true,watcher.enabled=true,expiry.enabled=true,expiry.clusterRole=admin")...).Exits(0)
		s.Intact("CronJob/tidy", "Deployment/tidy-watcher", "CronJob/tidy-expiry")
		admin.Helm(append(install, beyondAdmin)...).Exits(1).Says("attempting to grant RBAC permissions not currently held")
		admin.Helm("uninstall", "tidy").Exits(0)
	})
}

func TestAnAdminsWatcherFinishesARelease(t *testing.T) {
	s := scene.New(t)
	w := deployWatcher(t, asNamespaceAdmin(t, s), "--set=watcher.enabled=true")
	w.install(scene.Release, hooked("shop")+databaseUsing("login")+serviceNamed("db")+jobWith("migrate", "app", hookOn("pre-install")))
	s.Settle(3)

	s.Helm("uninstall", scene.Release).Exits(0)
	assert.True(t, w.awaitReport(scene.Release).Clean, w.Output())
	awaitEvent(t, s, "Tidied", "shop")
	s.Gone("ConfigMap/shop-hook", "Job/migrate", "Pod/db-0")
	s.Intact(databaseClaim)
}

func TestAnAdminsWatcherWaitsForAKindThatItCannotList(t *testing.T) {
	s := scene.New(t)
	s.DefineWidgets()
	w := deployWatcher(t, asNamespaceAdmin(t, s), "--set=watcher.enabled=true")
	s.Install(s.NewChart(hooked("shop") + "---\n{apiVersion: " + s.Group + "/v1, kind: Widget, metadata: {name: shop}}\n"))
	w.awaitFollowed(s, scene.Record)

	s.Helm("uninstall", scene.Release).Exits(0)
	w.awaitLog("It cannot be told yet whether the release was uninstalled", "Widget")
	s.Intact("ConfigMap/shop-hook")
}

func TestAnAdminsSweeperRemovesPodsAndNamesWhatItMayNot(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	litter := litterWithShop(s)

	// It waits for the collector to take the rest for as long as it is let.
	installSweeper(t, asNamespaceAdmin(t, s), "--set=timeoutSeconds=15").run().Exits(2).Says("ControllerRevision", "EndpointSlice")
	s.Gone(litter.Refs("Pod/", "ReplicaSet/")...)
	s.Intact(litter.Refs("ControllerRevision/", "EndpointSlice/")...)
}
