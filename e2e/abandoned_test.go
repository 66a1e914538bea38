package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestAbandonedObjectsAreListedAndGoWithDeleteAbandoned(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Install(s.NewChart(databaseUsing("login") + configMapWith("settings", "") + configMapWith("pinned", "annotations: {"+keepAnnotation+"}")))
	s.InstallAs("blog", s.NewChart(configMapWith("posts", "")))
	// A copy has the annotations of the original, but Helm did not write it.
	s.By(byHand).Create(configMapWith("settings-copy", "annotations: {meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: $NAMESPACE}"))
	s.Delete(scene.Record, metav1.DeletePropagationBackground)
	before := s.Settle(1)

	scan := s.Tidy("scan", "-o=json").Exits(0).Lists("kept", "abandoned", "StatefulSet/db", "ConfigMap/settings").Omits("posts", "settings-copy")
	s.Uninstall().Exits(1).Says("not found", "--delete-abandoned")
	s.Unchanged(before)

	s.Paste(scan.Entry("ConfigMap/settings").Hint).Exits(0)
	s.HoldsOnly(databaseClaim, "ConfigMap/pinned", "ConfigMap/settings-copy", "ConfigMap/posts", "Secret/sh.helm.release.v1.blog.v1")
}

func TestAReleaseWhoseRecordMayBeOutOfSightIsNotAbandoned(t *testing.T) {
	s := scene.New(t)
	s.WithEnv("HELM_DRIVER=configmap").Install(s.NewChart(configMapWith("settings", "")))
	s.Uninstall("--delete-abandoned").Exits(1).Says("HELM_DRIVER=configmap")

	s.Delete("ConfigMap/sh.helm.release.v1.shop.v1", metav1.DeletePropagationBackground)
	tenant := asTenant(s, everyRight)
	assert.Empty(t, tenant.Uninstall("--delete-abandoned").Exits(1).Report().Refs("removed"))
	s.Intact("ConfigMap/settings")

	s.Uninstall("--delete-abandoned").Exits(0).Lists("removed", "abandoned", "ConfigMap/settings")
}

// defineHelmReleases serves Flux's kind. The tests that call it share its name, so each needs a cluster of its own.
func defineHelmReleases(s *scene.Scene) {
	s.Create(document("apiextensions.k8s.io/v1", "CustomResourceDefinition", "helmreleases.helm.toolkit.fluxcd.io", "",
		"spec: {group: helm.toolkit.fluxcd.io, scope: Namespaced, names: {kind: HelmRelease, plural: helmreleases}, "+
			"versions: [{name: v2, served: true, storage: true, "+anySchema+"}]}"))
}

func helmReleaseWith(name, spec string) string {
	return document("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, "", "spec: {"+spec+"}")
}

func TestAReleaseThatFluxAsksForIsNotAbandoned(t *testing.T) {
	s := scene.New(t, scene.OwnCluster)
	defineHelmReleases(s)
	flux := s.Neighbour()
	flux.Create(helmReleaseWith("store", "releaseName: shop, targetNamespace: "+s.Namespace))
	s.Install(s.NewChart(configMapWith("settings", "")))
	s.Delete(scene.Record, metav1.DeletePropagationBackground)

	s.Uninstall("--delete-abandoned").Exits(1)
	s.Intact("ConfigMap/settings")

	flux.Patch("HelmRelease/store", "{spec: {targetNamespace: elsewhere}}")
	s.Uninstall("--delete-abandoned").Exits(0).Lists("removed", "abandoned", "ConfigMap/settings")
}
