package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func stopServingWidgets(s *scene.Scene) {
	s.Patch(widgetCRD(s), "{spec: {versions: [{name: v1, served: false, storage: true, "+anySchema+"}]}}")
	awaitUnserved(s, s.Group+"/v1")
}

func serveWidgets(s *scene.Scene) {
	s.Patch(widgetCRD(s), "{spec: {versions: [{name: v1, served: true, storage: true, "+anySchema+"}]}}")
	awaitWidgetsServed(s)
}

func awaitWidgetsServed(s *scene.Scene) {
	s.Until("Widgets to be served", func() bool {
		_, lists, _ := s.Cluster.Client.Discovery().ServerGroupsAndResources() // other tests' groups come and go
		for _, list := range lists {
			if list.GroupVersion == s.Group+"/v1" && len(list.APIResources) > 0 {
				return true
			}
		}
		return false
	})
}

// takeWidgetsAPIDown points the group at a Service that does not exist, as when an aggregated server's pod dies.
func takeWidgetsAPIDown(s *scene.Scene) (bringBack func()) {
	api := "APIService/v1." + s.Group
	s.Patch(api, "{metadata: {labels: {kube-aggregator.kubernetes.io/automanaged: null}}, "+
		"spec: {insecureSkipTLSVerify: true, service: {namespace: default, name: absent}}}")
	awaitUnserved(s, s.Group+"/v1")
	return func() {
		s.Delete(api, metav1.DeletePropagationBackground) // Kubernetes registers the CRD's own again
		awaitWidgetsServed(s)
	}
}

func widgetOperator(s *scene.Scene) string {
	return workloadWith("Deployment", "operator", asBot, "") + botThatManages(s, s.Group, "widgets")
}

func TestAKindThatIsNotServedKeepsTheRecordUntilItsCureIsRun(t *testing.T) {
	s := withKubectl(t, scene.New(t))
	defineWidgetsForNow(t, s)
	s.Install(s.NewChart(widgetWith(s, "orders", "") + configMapWith("settings", "")))
	s.InstallAs("blog", s.NewChart(configMapWith("posts", "")))
	s.Create(preciousWidget)
	stopServingWidgets(s)

	s.Tidy("uninstall", "blog").Exits(0)
	s.Uninstall("--dry-run", "--strict").Exits(3)
	result := s.Uninstall().Exits(3).Lists("removed", "manifest", "ConfigMap/settings").Warns("kubectl patch")
	assert.Contains(t, unchecked(result), "serves no version")
	s.Intact(scene.Record)

	warning := result.Warnings()[0]
	s.Paste(warning[strings.Index(warning, "kubectl patch"):] + " --kubeconfig " + s.Kubeconfig(s.Account)).Exits(0)
	awaitWidgetsServed(s)
	s.Uninstall().Exits(0).Lists("removed", "manifest", "Widget/orders")
	s.HoldsOnly("Widget/precious")
}

func TestTheOperatorOfAKindThatIsNotServedStaysUntilItIsBack(t *testing.T) {
	s := scene.New(t)
	defineWidgetsForNow(t, s)
	s.Install(s.NewChart(widgetWith(s, "orders", heldByController) + widgetOperator(s) + workloadWith("Deployment", "web", "", "")))
	stopServingWidgets(s)

	tidy := startUninstall(s)
	s.AwaitGone("Deployment/web")
	s.Intact("Deployment/operator", "RoleBinding/bot", scene.Record)

	serveWidgets(s)
	s.Until("the Widget's delete", func() bool { return s.Get("Widget/orders").GetDeletionTimestamp() != nil })
	s.Intact("Deployment/operator")
	s.Patch("Widget/orders", noFinalizers)
	tidy.Wait().Exits(0)
	s.HoldsOnly()
}

func TestAnOperatorsReleaseStaysForAKindThatCannotBeListed(t *testing.T) {
	s := scene.New(t)
	defineWidgetsForNow(t, s)
	s.InstallAs("operator", s.NewChart(widgetOperator(s)))
	s.InstallAs("blog", s.NewChart(configMapWith("posts", "")))
	s.Install(s.NewChart(widgetWith(s, "orders", "")))

	s.Through(failingToList("widgets")).Uninstall("operator", "blog").Exits(3).Says("not attempted").Warns("helm tidy doctor")
	s.Intact("Deployment/operator", "Widget/orders", scene.Record)
	s.Gone("ConfigMap/posts")

	s.Uninstall("operator").Exits(0)
	s.HoldsOnly()
}

func TestATenantWhoMayNotReadCRDsCannotCallAnUnservedKindGone(t *testing.T) {
	s := scene.New(t)
	definition := scene.Ref(s.DefineWidgets())
	tenant := asTenant(s, everyRight)
	strangers := s.Contents()
	s.Install(s.NewChart(widgetWith(s, "orders", "") + workloadWith("Deployment", "web", "", "")))
	s.Delete(definition, metav1.DeletePropagationBackground)
	s.AwaitGone(definition)
	awaitUnserved(s, s.Group+"/v1")

	tenant.Uninstall().Exits(3).Lists("removed", "manifest", "Deployment/web")
	s.Uninstall().Exits(0)
	s.HoldsOnly(strangers.Refs()...)
}

func TestAnAPIThatGoesDownDuringTheRunMakesNoObjectRemoved(t *testing.T) {
	s := scene.New(t, scene.Alone, scene.CollectorOff)
	defineWidgetsForNow(t, s)
	s.Install(s.NewChart(widgetWith(s, "orders", heldByController)))
	s.InstallAs("blog", s.NewChart(configMapWith("posts", heldByController)))

	tidy := startUninstall(s, "blog")
	s.Until("the Widget's delete", func() bool { return s.Get("Widget/orders").GetDeletionTimestamp() != nil })
	bringBack := takeWidgetsAPIDown(s)
	s.Patch("ConfigMap/posts", noFinalizers)
	s.AwaitGone(recordOf("blog", 1))
	s.Until("the uninstall to miss the API", func() bool { return strings.Contains(tidy.Output(), "to be readable") || tidy.Exited() })
	tidy.Interrupt()
	result := tidy.Wait()
	bringBack()

	result.Lists("remaining", "", "Widget/orders").Warns("helm tidy doctor")
	s.Patch("Widget/orders", noFinalizers)
	s.Uninstall().Exits(0)
	s.HoldsOnly()
}

func TestAClusterScopedObjectIsFoundThoughItsAPIWasDownWhenTheManifestWasRead(t *testing.T) {
	s := scene.New(t, scene.Alone, scene.CollectorOff)
	s.Create(strings.Replace(widgetDefinitionWith(s, ""), "Namespaced", "Cluster", 1))
	awaitWidgetsServed(s)
	s.Install(s.NewChart(widgetWith(s, "orders", "") + configMapWith("settings", "")))
	s.Create(preciousWidget)
	bringBack := takeWidgetsAPIDown(s)

	tidy, gate := s.UninstallFrozenAt(faultproxy.Before, http.MethodDelete, "/configmaps/settings")
	bringBack()
	gate.Open()
	tidy.Wait().Exits(0).Lists("removed", "manifest", "Widget/orders")
	require.Len(t, s.List("Widget"), 1)
	s.Intact("Widget/precious")
}

func TestTheWatcherDoesNotTakeAKindThatIsNotServedForGone(t *testing.T) {
	s := scene.New(t)
	defineWidgetsForNow(t, s)
	w := startWatcher(t, s)
	w.install(scene.Release, widgetWith(s, "orders", "")+configMapWith("seed", hookOn("pre-install")))
	stopServingWidgets(s)
	s.Delete(scene.Record, metav1.DeletePropagationBackground)

	w.awaitLog("Widget/orders", "could not be looked for")
	w.hasHadItsTurn()
	s.Intact("ConfigMap/seed")

	serveWidgets(s)
	s.Delete("Widget/orders", metav1.DeletePropagationBackground)
	w.awaitReport(scene.Release)
	s.Gone("ConfigMap/seed")
}
