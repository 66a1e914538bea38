package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// These tests do to the records what Helm, Flux, Fleet and people do, and say what must and must not go.

func TestTheWatcherEndsAPlainUninstallAsTidyWould(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		documents := databaseUsing("login") + secretWith("login", "") + workloadWith("Deployment", "web", "", "") +
			document("v1", "Service", "web", "", "spec: {selector: {app: web}, ports: [{port: 80}]}") +
			document("v1", "ServiceAccount", "installer", hookOn("pre-install"), "") + secretWith("key", hookOn("pre-install")) +
			jobWith("backup", "app", hookOn("pre-delete")) + configMapWith("farewell", hookOn("post-delete"))
		strangers := configMapWith("shop-notes", "labels: {app.kubernetes.io/instance: shop}") + configMapWith("other-hook", hookOn("pre-install"))
		twin, w := s.Neighbour(), startWatcher(t, s)
		twin.Install(twin.NewChart(documents))
		w.install(scene.Release, documents)
		for _, each := range []*scene.Scene{s, twin} {
			each.By(byHand).Create(strangers)
			each.Settle(2)
		}
		stored, err := json.Marshal(w.inventories())
		require.NoError(t, err)

		twin.Uninstall().Exits(0)
		s.Helm("uninstall", scene.Release).Exits(0)
		report := w.awaitReport(scene.Release)
		assert.True(t, report.Clean)
		assert.Subset(t, report.Refs("kept"), []string{databaseClaim, "Secret/key"})
		s.HoldsOnly(twin.Contents().Refs()...)
		assert.Contains(t, awaitEvent(t, s, "Tidied", "").Message, "Removed")
		w.awaitInventories(0)
		assert.NotRegexp(t, "correct-horse|"+base64Of("correct-horse")[:16], string(stored)+w.Output())

		w.Terminate()
		w.Wait().Exits(0).Says("Stopped")
	}, scene.CollectorOff)
}

func TestTheWatcherFollowsConfigMapRecordsAndTakesDataOnlyByTheLabel(t *testing.T) {
	s := scene.New(t).WithEnv("HELM_DRIVER=configmap")
	s.Patch("Namespace/"+s.Namespace, deleteDataLabel)
	w := startWatcher(t, s.WithEnv("HELM_DRIVER="))
	s.Install(s.NewChart(databaseUsing("password") + botThatManages(s, "", "secrets") + claimWith("archive", "annotations: {"+keepAnnotation+"}")))
	w.awaitFollowed(s, "ConfigMap/sh.helm.release.v1.shop.v1")
	s.By("keymaker").Create(secretWith("password", ""))
	s.Create(claimWith("data-db-backup", "labels: {app: db}"))
	s.Settle(1)

	s.Helm("uninstall", scene.Release).Exits(0)
	assert.Equal(t, scene.Reason("generated"), w.awaitReport(scene.Release).Entries("Secret/password")[0].Reason)
	s.HoldsOnly("PersistentVolumeClaim/archive", "PersistentVolumeClaim/data-db-backup", "Secret/password")
}

func TestTheWatcherFinishesKeptHistoryOnceAndLeavesItsRecords(t *testing.T) {
	s := scene.New(t)
	w := startWatcher(t, s)
	w.install(scene.Release, hooked("shop"))
	s.Helm("uninstall", scene.Release, "--keep-history").Exits(0)
	w.awaitReport(scene.Release)
	s.HoldsOnly(scene.Record)
	w.awaitInventories(0)

	// The name has been free since, whoever takes it.
	awaitNextSecond()
	awaitNextSecond()
	awaitNextSecond()
	s.By("helm").Create(configMapWith("shop-hook", hookOn("pre-install")))
	w.Kill()
	w = w.another(s)
	w.hasHadItsTurn()
	s.Helm("uninstall", scene.Release).Exits(0)
	w.hasHadItsTurn()
	s.HoldsOnly("ConfigMap/shop-hook")
	assert.NotContains(t, w.Output(), `"release":"shop"`)
}

func TestTheWatcherFinishesKeptHistoryWhoseLastUpgradeHadFailed(t *testing.T) {
	s := scene.New(t)
	w := startWatcher(t, s)
	w.install(scene.Release, hooked("shop"))
	s.Helm("upgrade", scene.Release, s.NewChart(hooked("shop")+jobWith("migrate", "fail", hookOn("pre-upgrade")))).Exits(1)
	s.Helm("uninstall", scene.Release, "--keep-history").Exits(0)
	require.Equal(t, "deployed", s.Get(scene.Record).GetLabels()["status"])

	w.awaitReport(scene.Release)
	s.HoldsOnly(scene.Record, recordOf(scene.Release, 2))
}

func TestWhatOnlyLooksLikeAnUninstallCostsNothing(t *testing.T) {
	s := scene.New(t)
	w := startWatcher(t, s)
	remove := func(ref string) { s.Delete(ref, metav1.DeletePropagationBackground) }

	w.install("refused", hooked("refused")+jobWith("veto", "fail", hookOn("pre-delete")))
	s.Helm("uninstall", "refused").Exits(1)

	w.install("pruned", hooked("pruned"))
	for range 2 {
		s.Helm("upgrade", "pruned", s.NewChart(hooked("pruned")), "--history-max=2").Exits(0)
	}
	w.install("failed", hooked("failed"))
	s.Helm("upgrade", "failed", s.NewChart(hooked("failed")+jobWith("migrate", "fail", hookOn("pre-upgrade")))).Exits(1)
	remove(recordOf("failed", 2)) // as Flux prunes the newest revision

	w.install("edited", hooked("edited"))
	s.Patch(recordOf("edited", 1), "{metadata: {labels: {team: a}, annotations: {note: b}}}")

	w.install("by-hand", hooked("by-hand")) // or by Fleet's keepResources
	remove(recordOf("by-hand", 1))
	w.install("all-kept", configMapWith("pinned", "annotations: {"+keepAnnotation+"}")+configMapWith("all-kept-hook", hookOn("pre-install")))
	remove(recordOf("all-kept", 1))

	before := s.Settle(2)
	assert.Contains(t, awaitEvent(t, s, "Abandoned", "by-hand").Message, "ConfigMap/by-hand-settings")
	awaitEvent(t, s, "Abandoned", "all-kept")
	w.hasHadItsTurn()
	s.Unchanged(before)

	// It decides from state: once the objects have gone as well, that is an uninstall.
	remove("ConfigMap/by-hand-settings")
	s.AwaitGone("ConfigMap/by-hand-hook")
}

func TestTheWatcherLeavesDeliberateOrphans(t *testing.T) {
	s := scene.New(t)
	w := startWatcher(t, s)
	w.install(scene.Release, hooked("shop")+workloadWith("Deployment", "web", "", ""), s.PostRenderer()...)
	orphans := s.Settle(1).Refs("Pod/", "ReplicaSet/")
	s.Helm("uninstall", scene.Release, "--cascade=orphan").Exits(0)
	w.awaitReport(scene.Release, `"clean":true`)
	s.HoldsOnly(orphans...)
	s.Intact(orphans...)
}

func TestTheWatcherFreesWhatAnUninstallLeftTerminating(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	w := startWatcher(t, s)
	w.install(scene.Release, configMapWith("dropped", ""))
	s.Helm("upgrade", scene.Release, s.NewChart(jobWith("veto", "fail", hookOn("pre-upgrade"))+workloadWith("Deployment", "web", "", ""))).Exits(1)
	s.Helm("upgrade", scene.Release, s.NewChart(configMapWith("dropped", "")+workloadWith("Deployment", "web", "", "")+
		jobWith("veto", "fail", hookOn("post-upgrade")))).Exits(1)
	s.Helm("upgrade", scene.Release, s.NewChart(jobWith("veto", "fail", hookOn("pre-upgrade"))+workloadWith("Deployment", "web", "", ""))).Exits(1)
	w.awaitFollowed(s, recordOf(scene.Release, 4))

	s.Helm("uninstall", scene.Release, "--cascade=foreground").Exits(0)
	assert.Subset(t, w.awaitReport(scene.Release).Refs("removed"), []string{"Deployment/web", "ConfigMap/dropped"})
	s.HoldsOnly()
}

func TestARecordThatAFinalizerHoldsIsStillARecord(t *testing.T) {
	s := scene.New(t)
	w := startWatcher(t, s)
	w.install(scene.Release, hooked("shop"))
	s.Helm("upgrade", scene.Release, s.NewChart(hooked("shop"))).Exits(0)
	w.awaitFollowed(s, recordOf(scene.Release, 2))
	s.Patch(scene.Record, "{metadata: {finalizers: [example.com/hold]}}")

	s.Helm("uninstall", scene.Release).Exits(0)
	w.hasHadItsTurn()
	s.Intact("ConfigMap/shop-hook")
	s.Patch(scene.Record, noFinalizers)
	s.AwaitGone("ConfigMap/shop-hook")
}

func TestTheWatcherFinishesAReleaseOnceFleetsStatusNamesItsSuccessor(t *testing.T) {
	s := scene.New(t, scene.OwnCluster)
	s.Create(document("apiextensions.k8s.io/v1", "CustomResourceDefinition", "bundledeployments.fleet.cattle.io", "",
		"spec: {group: fleet.cattle.io, scope: Namespaced, names: {kind: BundleDeployment, plural: bundledeployments}, versions: [{name: v1alpha1, "+
			"served: true, storage: true, subresources: {status: {}}, "+anySchema+"}]}"))
	const bundle = "BundleDeployment/app"
	s.Create(document("fleet.cattle.io/v1alpha1", "BundleDeployment", "app", "", "spec: {options: {helm: {releaseName: store}}}"))
	s.Patch(bundle, "{status: {release: '"+s.Namespace+"/shop:1'}}", "status")
	w := startWatcher(t, s, "-A")
	w.install(scene.Release, hooked("shop"))

	s.Helm("uninstall", scene.Release).Exits(0)
	w.awaitLog(bundle, "still asks for it")
	s.Intact("ConfigMap/shop-hook")
	s.Patch(bundle, "{status: {release: '"+s.Namespace+"/store:1'}}", "status")
	s.AwaitGone("ConfigMap/shop-hook")
}

func TestTheWatcherUnderFlux(t *testing.T) {
	s := scene.New(t, scene.OwnCluster)
	flux, target, moved, doomed := s.Neighbour(), s.Neighbour(), s.Neighbour(), s.Neighbour()
	w := startWatcher(t, s, "-A", "--trusted-namespaces="+flux.Namespace+","+doomed.Namespace)
	defineHelmReleases(s) // after the watcher has started
	s.Patch("Namespace/"+s.Namespace, deleteDataLabel)

	// A repair is an uninstall, and then a new revision 1 that reuses the claims.
	s.Create(helmReleaseWith("shop", ""))
	documents := hooked("shop") + databaseUsing("login")
	w.install(scene.Release, documents)
	claim := s.Settle(1)[databaseClaim]
	s.Helm("uninstall", scene.Release).Exits(0)
	w.awaitLog("HelmRelease/shop", "still asks for it")
	w.hasHadItsTurn()
	s.Intact("ConfigMap/shop-hook")
	w.install(scene.Release, documents)

	// Deleting a suspended HelmRelease writes nothing to the records.
	s.Delete("HelmRelease/shop", metav1.DeletePropagationBackground)
	before := s.Settle(1)
	assert.Equal(t, claim, before[databaseClaim])
	w.hasHadItsTurn()
	s.Unchanged(before)

	// When targetNamespace changes, the record goes as in an uninstall, and the objects do not.
	for _, each := range []*scene.Scene{target, moved} {
		each.Install(each.NewChart(hooked("shop")))
		if each == moved {
			flux.Patch(scene.Record, "{metadata: {labels: {status: uninstalling}}}")
			flux.Delete(scene.Record, metav1.DeletePropagationBackground)
		}
		storeElsewhere(t, each, flux)
		w.awaitFollowed(flux, scene.Record)
	}
	hint := awaitEvent(t, target, "Abandoned", "").Message
	assert.True(t, strings.HasSuffix(hint, "helm tidy sweep shop -n "+target.Namespace+" --delete-abandoned"), hint)
	target.HoldsOnly("ConfigMap/shop-settings", "ConfigMap/shop-hook")

	// The record that is stored away from its objects is finished like any other.
	moved.Delete("ConfigMap/shop-settings", metav1.DeletePropagationBackground)
	flux.Delete(scene.Record, metav1.DeletePropagationBackground)
	moved.AwaitGone("ConfigMap/shop-hook")
	target.Intact("ConfigMap/shop-hook")

	// A record that goes with its namespace leaves what is outside.
	doomed.Install(doomed.NewChart(hooked("shop") + clusterRoleWith("running", "") + clusterRoleWith("of-a-hook", hookOn("pre-install"))))
	w.awaitFollowed(doomed, scene.Record)
	s.Delete("Namespace/"+doomed.Namespace, metav1.DeletePropagationBackground)
	w.awaitLog("ClusterRole/running lives on")
	s.Intact("ClusterRole/running", "ClusterRole/of-a-hook")
}

func clusterRoleWith(name, metadata string) string {
	return document("rbac.authorization.k8s.io/v1", "ClusterRole", name, metadata, `rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`)
}

func TestAHookThatAnotherReleaseListsStaysUntilThatHasGoneToo(t *testing.T) {
	s := scene.New(t, scene.OwnCluster)
	other := s.Neighbour()
	w := startWatcher(t, s, "-A", "--trusted-namespaces=*")
	documents := hooked("shop") + clusterRoleWith("common", hookOn("pre-install"))
	w.install(scene.Release, documents)
	other.InstallAs("blog", other.NewChart(documents))
	w.awaitFollowed(other, recordOf("blog", 1))

	s.Helm("uninstall", scene.Release).Exits(0)
	assert.Equal(t, scene.Reason("other-release"), w.awaitReport(scene.Release).Entries("ClusterRole/common")[0].Reason)
	s.Intact("ClusterRole/common")
	other.Helm("uninstall", "blog").Exits(0)
	s.AwaitGone("ClusterRole/common")
}

func TestAForgedRecordGainsItsWriterNothingOutsideTheirNamespace(t *testing.T) {
	s := scene.New(t)
	victim := s.Neighbour()
	victim.Patch("Namespace/"+victim.Namespace, deleteDataLabel)
	victim.Install(victim.NewChart(hooked("shop") + databaseUsing("login") + clusterRoleWith(victim.Namespace, hookOn("pre-install"))))
	victim.Settle(1)
	// The victim's leftovers have no record, and the forger's says that they are its release's.
	forged := recordSecret(t, victim, "v1")
	victim.Helm("uninstall", scene.Release).Exits(0)
	before := victim.Settle(0)
	w := startWatcher(t, s)
	forged.ObjectMeta = metav1.ObjectMeta{Name: forged.Name, Labels: forged.Labels}
	_, err := s.Cluster.Client.CoreV1().Secrets(s.Namespace).Create(t.Context(), forged, metav1.CreateOptions{})
	require.NoError(t, err)
	w.awaitFollowed(s, scene.Record)

	s.Delete(scene.Record, metav1.DeletePropagationBackground)
	report := w.awaitReport(scene.Release, "--trusted-namespaces")
	for _, ref := range []string{"ConfigMap/shop-hook", "ClusterRole/" + victim.Namespace} {
		assert.Equal(t, scene.Reason("untrusted"), report.Entries(ref)[0].Reason, ref)
	}
	victim.Unchanged(before)
	victim.Intact("ClusterRole/" + victim.Namespace)
	assert.NotContains(t, awaitEvent(t, s, "Tidied", "").Message, "shop-hook", "the Event lets the forger see into another namespace")
}
