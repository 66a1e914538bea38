package e2e

import (
	"net/http"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// ownNamespace installs a release whose Namespace goes with it, and returns the flags that make it go.
var ownNamespace = map[string]func(*scene.Scene) []string{
	"by flag": func(s *scene.Scene) []string {
		s.Install(s.NewChart(configMapWith("settings", "")))
		return []string{"--delete-namespace"}
	},
	"templated": func(s *scene.Scene) []string {
		s.Patch("Namespace/"+s.Namespace, "{metadata: {labels: {app.kubernetes.io/managed-by: Helm}, "+
			"annotations: {meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: "+s.Namespace+"}}}")
		s.Install(s.NewChart(configMapWith("settings", "") + document("v1", "Namespace", s.Namespace, "", "")))
		return nil
	},
}

func TestARunThatIsCutBeforeItDeletesTheNamespaceIsFinished(t *testing.T) {
	t.Parallel()
	for name, install := range ownNamespace {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			flags, namespace := install(s), "Namespace/"+s.Namespace
			tidy, _ := s.UninstallFrozenAt(faultproxy.Before, http.MethodDelete, "/namespaces/"+s.Namespace, flags...)
			tidy.Kill()

			s.Uninstall(flags...).Exits(0).Lists("removed", "", namespace)
			s.Gone(namespace)
		})
	}
}

func TestARetryListsTheNamespaceThatTookTheRecordAndHasNotGone(t *testing.T) {
	t.Parallel()
	for name, install := range ownNamespace {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			flags, namespace := install(s), "Namespace/"+s.Namespace
			s.Patch(namespace, "{metadata: {"+heldByController+"}}")
			tidy, _ := s.UninstallFrozenAt(faultproxy.After, http.MethodDelete, "/namespaces/"+s.Namespace, flags...)
			tidy.Kill()
			s.AwaitGone(scene.Record)

			s.UninstallUntilHeld(namespace, "finalizer", flags...)
			s.Tidy("uninstall", "other").Exits(1).Says("not found")
			s.Uninstall(append(flags, "--remove-finalizer=example.com/clean-up")...).Exits(0).Lists("removed", "", namespace)
		})
	}
}

func TestARetryFinishesTheDependentsOfCollateral(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Install("crd-takes-others")
	tenant := s.Neighbour()
	widget := tenant.Create(preciousWidget)
	tenant.Create(configMapWith("grandchild", ""), tenant.Create(configMapWith("child", ""), widget))
	tenant.Create(configMapWith("has-another-owner", ""), widget, tenant.Create(configMapWith("owner", "")))
	tenant.Create(configMapWith("dangled-before", ""), tenant.Create(configMapWith("former-owner", "")))
	tenant.Delete("ConfigMap/former-owner", metav1.DeletePropagationBackground)

	tidy, _ := s.UninstallFrozenAt(faultproxy.After, http.MethodDelete, "/widgets."+s.Group, "--allow-collateral")
	tidy.Kill()
	s.AwaitGone(widgetCRD(s))
	awaitUnserved(s, s.Group+"/v1")

	s.Uninstall("--dry-run").Exits(0).Lists("kept", "collateral", "ConfigMap/child", "ConfigMap/grandchild")
	s.Uninstall("--allow-collateral").Exits(0).Lists("removed", "collateral", "ConfigMap/child", "ConfigMap/grandchild")
	tenant.HoldsOnly("ConfigMap/has-another-owner", "ConfigMap/owner", "ConfigMap/dangled-before")
}
