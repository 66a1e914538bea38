package e2e

import (
	"testing"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestTheKeepPolicyHoldsLiveInsideAListAndForDependents(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	install := func(s *scene.Scene) scene.Contents {
		s.Install("keep-policy-ignored")
		s.Patch("ConfigMap/kept-later", "{metadata: {annotations: {helm.sh/resource-policy: keep}}}")
		return s.Settle(1)
	}
	plain := s.Neighbour()
	install(plain)
	plain.Helm("uninstall", scene.Release, "--wait").Exits(0)
	plain.Gone("ConfigMap/kept-later", "ConfigMap/kept-in-list")

	kept := install(s)
	delete(kept, "ConfigMap/ordinary")
	delete(kept, scene.Record)
	s.Uninstall().Exits(0).
		Lists("kept", "keep-policy", "Deployment/kept", "ConfigMap/kept-later", "ConfigMap/kept-in-list").
		Lists("removed", "manifest", "ConfigMap/ordinary")
	s.HoldsOnly(kept.Refs()...)
	s.Unchanged(kept)
}

func TestAnObjectThatAnotherReleaseAdoptedIsKept(t *testing.T) {
	s := scene.New(t, scene.Helm3) // Helm 4.0 fails to adopt, and 4.3 keeps the object
	install := func(s *scene.Scene) {
		s.Install("adopted-object")
		s.Patch("ConfigMap/common", "{metadata: {annotations: {meta.helm.sh/release-name: heir}}}")
		s.InstallAs("heir", "adopted-object")
	}
	plain := s.Neighbour()
	install(plain)
	plain.Helm("uninstall", scene.Release, "--wait").Exits(0)
	plain.Gone("ConfigMap/common")

	install(s)
	s.Uninstall().Exits(0).Lists("kept", "other-release", "ConfigMap/common").Lists("removed", "manifest", "ConfigMap/shop-own")
	s.HoldsOnly("ConfigMap/common", "ConfigMap/heir-own", "Secret/sh.helm.release.v1.heir.v1")

	s.Tidy("uninstall", "heir").Exits(0)
	s.HoldsOnly()
}

func TestAnObjectAnnotatedForTheSameNameInAnotherNamespaceIsKept(t *testing.T) {
	s := scene.New(t)
	s.Install("adopted-object")
	s.Patch("ConfigMap/common", "{metadata: {annotations: {meta.helm.sh/release-namespace: elsewhere}}}")
	s.Uninstall().Exits(0).Lists("kept", "other-release", "ConfigMap/common")
	s.HoldsOnly("ConfigMap/common")
}

func TestOneOwnerThatStaysKeepsAnObject(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Install("adopted-object")
	going, staying := s.Get("ConfigMap/shop-own"), s.Create(configMapNamed("stranger", ""))
	shared := s.Create(configMapNamed("co-owned", ""), going, staying)
	s.Create(configMapNamed("child-of-co-owned", ""), shared)
	s.Create(configMapNamed("owned", ""), going)

	s.Uninstall().Exits(0).Lists("kept", "live-owner", "ConfigMap/co-owned").Lists("removed", "descendant", "ConfigMap/owned")
	s.HoldsOnly("ConfigMap/stranger", "ConfigMap/co-owned", "ConfigMap/child-of-co-owned")
}

func TestAnOwnerThatCannotBeLookedUpCountsAsAlive(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Install("adopted-object")
	unknown := &scene.Object{}
	unknown.SetAPIVersion(s.Group + "/v1")
	unknown.SetKind("Unserved")
	unknown.SetName("unknown")
	unknown.SetUID("unknown")
	s.Create(configMapNamed("co-owned", ""), s.Get("ConfigMap/shop-own"), unknown)

	s.Uninstall().Exits(0).Lists("kept", "live-owner", "ConfigMap/co-owned")
	s.HoldsOnly("ConfigMap/co-owned")
}

func TestClaimsStayUnlessAskedAndLookAlikeClaimsAlways(t *testing.T) {
	s := scene.New(t)
	const setLabels = "app.kubernetes.io/name: db, app.kubernetes.io/instance: shop"
	claim := func(name, labels string) string {
		return scene.Ref(s.Create("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: " + name + ", labels: {" + labels +
			"}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"))
	}
	rightLabels, rightName := claim("data-shop-db-0-backup", setLabels), claim("data-shop-db-7", "")

	s.Install("shop")
	s.Settle(3)
	s.Uninstall().Exits(0).Lists("kept", "data", shopClaim).Says("--delete-data")
	s.HoldsOnly(shopClaim, rightLabels, rightName)
	s.Intact(shopClaim)

	s.Install("shop")
	s.Settle(3)
	s.Uninstall("--delete-data").Exits(0).Lists("removed", "claim", shopClaim)
	s.HoldsOnly(rightLabels, rightName)
	s.Intact(rightLabels, rightName)
}
