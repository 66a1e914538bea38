package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// withData is a release whose only data is the hook NAME-key.
func withData(release, metadata string) string {
	return configMapWith(release+"-settings", metadata) + secretWith(release+"-key", hookOn("pre-install"))
}

func TestTheLabelTakesDataOnlyAfterAnUninstallThatLeavesNoDoubt(t *testing.T) {
	s := scene.New(t, scene.OwnCluster)
	defineHelmReleases(s)
	s.Patch("Namespace/"+s.Namespace, deleteDataLabel)
	s.Create(helmReleaseWith("local", "") + helmReleaseWith("remote", "kubeConfig: {secretRef: {name: edge}}"))
	w := startWatcher(t, s)
	for release, metadata := range map[string]string{
		"plain": "", "protected": "", "history": "", "missed": "", "mounted": "",
		"local": fluxLabels("local", s.Namespace), "remote": fluxLabels("remote", s.Namespace), "hub": fluxLabels("hub", "hub"),
	} {
		w.install(release, withData(release, metadata))
	}
	s.Patch(recordOf("protected", 1), "{metadata: {labels: {helm-tidy/protect: 'true'}}}")
	w.awaitFollowed(s, recordOf("protected", 1))
	s.By(byHand).Create(atZero(workloadWith("Deployment", "successor", mountingSecrets("mounted-key"), "")))
	w.Kill()
	s.Helm("uninstall", "missed").Exits(0)
	w = w.another(s)
	w.hasHadItsTurn()

	s.Helm("uninstall", "plain", "protected", "mounted", "local", "remote", "hub").Exits(0)
	s.Helm("uninstall", "history", "--keep-history").Exits(0)
	s.Delete("HelmRelease/local", metav1.DeletePropagationBackground)
	for release, why := range map[string]string{
		"plain": "", "local": "", "protected": "helm-tidy/protect", "history": "its history is kept", "missed": "did not see the uninstall",
		"mounted": "Deployment/successor", "remote": "was not seen to let go", "hub": "was not seen to let go",
	} {
		w.awaitReport(release, why)
		assert.Equal(t, why != "", s.Find("Secret/"+release+"-key") != nil, release)
	}
}

func TestTheWatcherKeepsWhatARollbackNeedsUntilTheHistoryIsPurged(t *testing.T) {
	s := scene.New(t)
	w := startWatcher(t, s)
	w.install(scene.Release, hooked("shop")+configMapWith("env", hookOn("pre-install"))+atZero(workloadWith("Deployment", "web", "", readingConfig("env"))))
	s.Helm("uninstall", scene.Release, "--keep-history").Exits(0)
	w.awaitReport(scene.Release)
	s.Gone("ConfigMap/shop-hook")
	s.Intact("ConfigMap/env")
	s.Until("the inventory to await the purge", func() bool { return strings.Contains(w.inventories()[0].Data["release.json"], "awaitsPurge") })

	w.Kill()
	w = w.another(s)
	w.hasHadItsTurn()
	s.Intact("ConfigMap/env")
	s.Helm("uninstall", scene.Release).Exits(0)
	s.AwaitGone("ConfigMap/env")
	w.awaitInventories(0)
}

func TestARollbackVoidsTheUninstallThatTheWatcherSaw(t *testing.T) {
	s := scene.New(t)
	s.Patch("Namespace/"+s.Namespace, deleteDataLabel)
	w := startWatcher(t, s)
	w.install(scene.Release, withData("shop", ""))
	s.Helm("uninstall", scene.Release, "--keep-history").Exits(0)
	w.awaitReport(scene.Release)
	s.Helm("rollback", scene.Release, "1").Exits(0)
	w.awaitFollowed(s, recordOf(scene.Release, 2))

	// No uninstall: the old revision is pruned, and then someone deletes the rest by hand.
	s.Delete(scene.Record, metav1.DeletePropagationBackground)
	w.hasHadItsTurn()
	s.Delete("ConfigMap/shop-settings", metav1.DeletePropagationBackground)
	s.Delete(recordOf(scene.Release, 2), metav1.DeletePropagationBackground)
	w.awaitReport(scene.Release, "did not see the uninstall")
	s.Intact("Secret/shop-key")
}

func TestDataThatTidyKeptDoesNotMakeItsReleaseAbandoned(t *testing.T) {
	s := scene.New(t)
	w := startWatcher(t, s)
	w.install(scene.Release, hooked("shop")+claimWith("uploads", ""))
	bind(s, uploadsClaim)
	s.Uninstall().Exits(0)
	assert.Equal(t, []string{uploadsClaim}, w.awaitReport(scene.Release).Refs("kept"))
	s.HoldsOnly(uploadsClaim)
}

func TestTheWatcherSaysTidiedOnlyOfACleanResult(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(configMapWith("settings", "") + jobWith("migrate", "app", hookOn("pre-install"))))
	const core = `{apiGroups: [""], resources: ["*"], verbs: ["*"]}`
	w := watcher{t: t, scene: s, state: s}.another(asTenant(s, core))
	w.awaitFollowed(s, scene.Record)
	s.Helm("uninstall", scene.Release).Exits(0)
	assert.False(t, w.awaitReport(scene.Release).Clean)
	awaitEvent(t, s, "TidyIncomplete", "")
	s.Intact("Job/migrate")

	s.Patch("Role/tenant", "{rules: ["+everyRight+"]}")
	awaitEvent(t, s, "Tidied", "Job/migrate")
}
