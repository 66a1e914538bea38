package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

const preciousWidget = "{apiVersion: $GROUP/v1, kind: Widget, metadata: {name: precious}}"

func widgetCRD(s *scene.Scene) string { return "CustomResourceDefinition/widgets." + s.Group }

// commandIn returns the command that a message ends with.
func commandIn(t *testing.T, message string) string {
	t.Helper()
	start := strings.LastIndex(message, "helm tidy ")
	require.NotEqual(t, -1, start, "no command in %q", message)
	return message[start:]
}

func TestATemplatedCRDDoesNotTakeOtherPeoplesObjects(t *testing.T) {
	t.Run("plain Helm", func(t *testing.T) {
		s := scene.New(t)
		s.Install("crd-takes-others")
		tenant := s.Neighbour()
		tenant.Create(preciousWidget)
		s.Helm("uninstall", scene.Release).Exits(0)
		tenant.AwaitGone("Widget/precious")
	})
	t.Run("tidy", func(t *testing.T) {
		s := scene.New(t)
		s.Install("crd-takes-others")
		tenant := s.Neighbour()
		tenant.Create(preciousWidget)
		stranger, mark := lookAlike(tenant), s.Mark()

		s.Uninstall("--dry-run").Exits(1).Says("precious")
		refusal := s.Uninstall().Exits(1).Lists("kept", "collateral", "Widget/precious").Report().Error
		assert.Contains(t, refusal, tenant.Namespace)
		assert.Empty(t, s.Writes(mark))

		s.Paste(commandIn(t, refusal)+" -o json").Exits(0).Lists("removed", "collateral", "Widget/precious")
		s.Gone(widgetCRD(s))
		s.HoldsOnly()
		tenant.HoldsOnly(stranger)
	})
}

func TestKeepingTheCRDAnswersTheRefusal(t *testing.T) {
	s := scene.New(t)
	s.Install("crd-takes-others")
	s.Create(preciousWidget)
	s.Uninstall().Exits(1).Says("helm.sh/resource-policy=keep")
	s.Patch(widgetCRD(s), "{metadata: {annotations: {helm.sh/resource-policy: keep}}}")
	s.Uninstall().Exits(0).Lists("kept", "keep-policy", widgetCRD(s))
	s.HoldsOnly("Widget/precious")
	s.Intact("Widget/precious")
}

func TestATemplatedNamespaceDoesNotTakeOtherPeoplesObjects(t *testing.T) {
	s := scene.New(t)
	install := func(s *scene.Scene) (apps *scene.Scene) {
		s.Install("namespace-takes-others")
		apps = s.In(s.Namespace + "-apps")
		apps.Create(configMapNamed("precious", ""))
		return apps
	}
	plain := s.Neighbour()
	lost := install(plain)
	plain.Helm("uninstall", scene.Release).Exits(0)

	apps, stranger := install(s), lookAlike(s)
	mark := s.Mark()
	s.Uninstall().Exits(1).Lists("kept", "collateral", "ConfigMap/precious").Says("--allow-collateral")
	assert.Empty(t, s.Writes(mark))

	s.Uninstall("--allow-collateral").Exits(0).Lists("removed", "collateral", "ConfigMap/precious")
	s.Gone("Namespace/" + apps.Namespace)
	s.HoldsOnly(stranger)
	lost.AwaitGone("ConfigMap/precious")
}

func TestTheReleasesOwnKeptObjectIsCollateralToo(t *testing.T) {
	s := scene.New(t)
	s.Install("namespace-takes-others")
	apps := s.In(s.Namespace + "-apps")
	apps.Patch("ConfigMap/shop-settings", "{metadata: {annotations: {helm.sh/resource-policy: keep}}}")
	mark := s.Mark()
	s.Uninstall().Exits(1).Lists("kept", "", "ConfigMap/shop-settings")
	assert.Empty(t, s.Writes(mark))
}

func TestCollateralThatArrivesDuringTheRunIsSpared(t *testing.T) {
	t.Run("in a Namespace", func(t *testing.T) {
		s := scene.New(t)
		s.Install("namespace-takes-others")
		apps := s.In(s.Namespace + "-apps")
		tidy, gate := s.UninstallFrozenAt(faultproxy.After, http.MethodDelete, "/configmaps/shop-settings")
		apps.Create(configMapNamed("precious", ""))
		gate.Open()
		tidy.Wait().Exits(2).Lists("remaining", "collateral", "Namespace/"+apps.Namespace)
		apps.Intact("Namespace/"+apps.Namespace, "ConfigMap/precious")
		s.HoldsOnly(scene.Record)
	})
	t.Run("of a CRD", func(t *testing.T) {
		s := scene.New(t)
		s.Install("crd-takes-others")
		tidy, gate := s.UninstallFrozenAt(faultproxy.After, http.MethodPut, ".shop.v1")
		s.Create(preciousWidget)
		gate.Open()
		tidy.Wait().Exits(2).Lists("remaining", "collateral", widgetCRD(s))
		s.Intact(widgetCRD(s), "Widget/precious", scene.Record)
	})
}

func TestANamesakeInAnotherNamespaceKeepsItsObjectsEverywhere(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	namesake, monitoring := s.Neighbour(), s.Neighbour()
	namesake.Install("same-name-elsewhere", "--set=monitoring="+monitoring.Namespace)
	theirs, shared := namesake.Contents(), monitoring.Contents()

	s.Install("same-name-elsewhere", "--set=monitoring="+monitoring.Namespace)
	role := "ClusterRole/" + s.Namespace + "-shop"
	s.Uninstall("--delete-data", "--delete-crds", "--delete-webhooks").Exits(0).
		Lists("removed", "manifest", role, "ConfigMap/"+s.Namespace+"-shop-dashboard")
	s.Gone(role)
	monitoring.HoldsOnly(shared.Refs()...)
	namesake.Unchanged(theirs)
	s.Intact("ClusterRole/" + namesake.Namespace + "-shop")
}

func TestClaimsWithTheSameLabelsStayWithTheirOwnRelease(t *testing.T) {
	s := scene.New(t)
	s.InstallAs("shop-db", "look-alike-claims")
	s.InstallAs("blog", "look-alike-claims")
	s.Settle(2)
	s.Helm("uninstall", "blog").Exits(0)
	theirs := s.Settle(1)
	require.Len(t, theirs.Refs("PersistentVolumeClaim/"), 2)

	s.Install("look-alike-claims")
	s.Patch("StatefulSet/shop-db", "{spec: {replicas: 2}}")
	s.Settle(3)
	s.Patch("StatefulSet/shop-db", "{spec: {replicas: 1}}")
	s.Settle(2)
	s.Uninstall("--delete-data").Exits(0).Lists("removed", "claim", shopClaim, "PersistentVolumeClaim/data-shop-db-1")
	s.HoldsOnly(theirs.Refs()...)
	s.Unchanged(theirs)
}

func TestAnotherReleasesClaimStaysThoughItsSetGoesWithOurObject(t *testing.T) {
	s := scene.New(t)
	s.InstallAs("blog", "look-alike-claims")
	s.Install("look-alike-claims")
	theirs := "PersistentVolumeClaim/data-blog-db-0"
	s.Settle(2)
	s.Patch("StatefulSet/blog-db", fmt.Sprintf("{metadata: {ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: shop-db, uid: %q}]}}",
		s.Get("StatefulSet/shop-db").GetUID()))

	s.Uninstall("--delete-data").Exits(0).Lists("removed", "claim", shopClaim)
	s.Gone("StatefulSet/blog-db")
	s.Intact(theirs)
}

func TestAClaimThatAStrangersPodMountsIsKept(t *testing.T) {
	s := scene.New(t)
	s.Install("look-alike-claims")
	s.Settle(1)
	s.Create(`{apiVersion: v1, kind: Pod, metadata: {name: backup}, spec: {containers: [{name: main, image: app}],
  volumes: [{name: data, persistentVolumeClaim: {claimName: data-shop-db-0}}]}}`)
	assert.Contains(t, s.Uninstall("--delete-data").Exits(0).Lists("kept", "in-use", shopClaim).Entry(shopClaim).Detail, "backup")
	s.HoldsOnly(shopClaim, "Pod/backup")
	s.Intact(shopClaim, "Pod/backup")
}
