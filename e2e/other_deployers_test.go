package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

const (
	argoTrackingID = "argocd.argoproj.io/tracking-id: 'billing:batch/Job:billing/import'"
	shopTracking   = "labels: {helm-tidy/release: shop}"
)

func TestAnObjectMadeByHandAfterAFailedInstallIsNotTheReleases(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		manifest := claimWith("uploads", "") + configMapWith("settings", "")
		s.Helm("install", scene.Release, s.NewChart(jobWith("prepare", "fail", hookOn("pre-install"))+manifest)).Exits(1)
		s.Create(manifest)
		byHand := []string{"PersistentVolumeClaim/uploads", "ConfigMap/settings"}

		s.Uninstall("--delete-data").Exits(0).Lists("kept", "unproven", byHand...).Lists("removed", "hook", "Job/prepare")
		s.Intact(byHand...)
		s.HoldsOnly(byHand...)
	})
}

func TestAHookThatArgoCDTracksStaysButTheChartsOwnArgoAnnotationShieldsNothing(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(jobWith("migrate", "app", hookOn("pre-install", "argocd.argoproj.io/hook: PreSync")) +
		jobWith("import", "app", hookOn("pre-install")) + configMapWith("seed", hookOn("pre-install"))))
	s.Patch("Job/import", "{metadata: {annotations: {"+argoTrackingID+"}}}")
	s.Patch("ConfigMap/seed", "{metadata: {annotations: {argocd.argoproj.io/sync-options: 'Replace=true,Delete=false'}}}")
	before := s.Settle(2)

	s.Uninstall().Exits(0).Lists("kept", "other-deployer", "Job/import", "ConfigMap/seed").Lists("removed", "hook", "Job/migrate")
	s.HoldsOnly(before.Refs("Job/import", "Pod/import-", "ConfigMap/seed")...)
}

func TestSweepByNameSparesAJobThatArgoCDTracks(t *testing.T) {
	s := scene.New(t)
	s.Create(jobWith("import", "hang", shopTracking+", annotations: {"+argoTrackingID+"}") + jobWith("leftover", "hang", shopTracking))
	before := s.Settle(2)

	sweepNow(s, scene.Release, "--delete-abandoned").Exits(0).Lists("kept", "other-deployer", "Job/import").Lists("removed", "abandoned", "Job/leftover")
	s.HoldsOnly(before.Refs("Job/import", "Pod/import-")...)
}

func TestTheWarningThatFluxOrFleetMayReinstallComesBeforeTheFirstWrite(t *testing.T) {
	s := scene.New(t)
	s.Install(s.Files(map[string]string{
		"Chart.yaml":             "{apiVersion: v2, name: sample, version: 1.0.0, annotations: {fleet.cattle.io/bundle-id: storefront}}",
		"templates/objects.yaml": configMapWith("settings", "labels: {helm.toolkit.fluxcd.io/name: shop, helm.toolkit.fluxcd.io/namespace: flux-system}"),
	}))
	gate := faultproxy.NewGate(faultproxy.Before, faultproxy.NthWrite(1))
	tidy := s.UninstallUpTo(gate)
	require.NotEmpty(t, gate.Reached(), tidy.Output())
	tidy.Kill() // so the output is all that came before the write

	tidy.Wait().Says(`Warning: Flux manages "shop"`, `Warning: Fleet manages "shop" (bundle storefront)`)
	s.Uninstall().Exits(0).Warns("Flux manages", "Fleet manages")

	s.Install(s.NewChart(configMapWith("settings", "")))
	assert.Empty(t, s.Uninstall().Exits(0).Warnings())
}

// When a HelmRelease's targetNamespace changes, the record stays where it was, and now stands for objects elsewhere.
func TestNoHintForTheOldTargetNamespaceAimsAtTheNewOne(t *testing.T) {
	old := scene.New(t, scene.CollectorOff)
	current := old.Neighbour()
	current.Install(current.NewChart(configMapWith("settings", "")))
	record := recordSecret(t, current, "v1")
	record.ObjectMeta = metav1.ObjectMeta{Name: record.Name, Labels: record.Labels}
	_, err := old.Cluster.Client.CoreV1().Secrets(old.Namespace).Create(t.Context(), record, metav1.CreateOptions{})
	require.NoError(t, err)
	current.Delete(scene.Record, metav1.DeletePropagationBackground)
	leftover := scene.Ref(old.Create(document("v1", "Secret", "leftover", shopTracking, ""), goneOwner(old, "shop-owner")))

	result := sweepNow(old, scene.Release).Exits(0).Lists("kept", "data", leftover).Omits("tidy uninstall")
	old.Paste(result.Entry(leftover).Hint).Exits(0)
	old.HoldsOnly(scene.Record)
	current.HoldsOnly("ConfigMap/settings")

	refusal := sweepNow(current, scene.Release).Exits(1).Says("still installed").Report().Error
	current.Paste(commandIn(t, refusal)).Exits(0).Says(fmt.Sprintf("is in %s, but the release's namespace is %s", old.Namespace, current.Namespace))
	current.HoldsOnly()
}
