package e2e

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// asTenant returns the scene as an account that has these rules in the namespace, and no rights outside it.
func asTenant(s *scene.Scene, rules string) *scene.Scene {
	s.Create(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: tenant}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: tenant}
rules: [` + rules + `]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: tenant}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tenant}
subjects: [{kind: ServiceAccount, name: tenant, namespace: $NAMESPACE}]
`)
	return s.As(s.ServiceAccount("tenant"))
}

const everyRight = `{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}`

func unchecked(result scene.Result) string { return fmt.Sprint(result.Report().NotChecked) }

func TestRightsInOneNamespaceAreEnoughToCleanIt(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	tenant := asTenant(s, everyRight)
	lookAlike(s)
	strangers := s.Contents()
	s.Install("shop")
	s.Settle(3)

	result := tenant.Uninstall("--delete-data").Exits(0)
	assert.Contains(t, unchecked(result), "clusterroles")
	assert.Contains(t, unchecked(result), "other namespaces")
	s.HoldsOnly(strangers.Refs()...)
}

func TestWhatATenantCannotSeeKeepsTheRecordForAnAdministrator(t *testing.T) {
	s := scene.New(t)
	tenant, monitoring := asTenant(s, everyRight), s.Neighbour()
	stranger := lookAlike(monitoring)
	s.Install("same-name-elsewhere", "--set=monitoring="+monitoring.Namespace)

	result := tenant.Uninstall().Exits(3).Lists("removed", "manifest", "ConfigMap/shop-settings")
	assert.False(t, result.Report().Clean)
	assert.Contains(t, unchecked(result), "clusterroles")
	s.Intact(scene.Record)

	s.Uninstall().Exits(0).Lists("removed", "manifest", "ClusterRole/"+s.Namespace+"-shop")
	monitoring.HoldsOnly(stranger)
	s.Gone(scene.Record)
}

func TestADeleteThatRBACForbidsIsLeftToTheCollectorOrNamed(t *testing.T) {
	const rules = `{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}, {apiGroups: ["", apps, rbac.authorization.k8s.io], resources: [secrets, deployments, roles, rolebindings], verbs: ["*"]}`
	s := scene.New(t)
	tenant := asTenant(s, rules)
	lookAlike(s)
	strangers := s.Contents()
	s.Install("recreated-object")
	before := s.Settle(1)

	result := tenant.Uninstall("--gc-wait=0s").Exits(2).
		Lists("remaining", "delete-refused", "ConfigMap/shop-state").Lists("removed", "descendant", before.Refs("Pod/")...)
	asAdministrator := " --kubeconfig " + s.Kubeconfig(s.Account)
	s.Paste(result.Entry("ConfigMap/shop-state").Hint + asAdministrator).Exits(0)
	tenant.Uninstall().Exits(0)
	s.HoldsOnly(strangers.Refs()...)
}

func TestADeadAggregatedAPIIsListedAndRulesOutNoCollateral(t *testing.T) {
	s := scene.New(t, scene.Alone)
	stranger := lookAlike(s)
	s.Install("failed-upgrade")
	s.InstallAs("strict", "failed-upgrade")
	s.InstallAs("apps", "namespace-takes-others")
	registerDeadAPI(t, s, "{namespace: $NAMESPACE, name: absent}")

	assert.Contains(t, unchecked(s.Uninstall().Exits(0)), s.Group)
	s.Tidy("uninstall", "strict", "--strict").Exits(3).Says(s.Group)
	s.Tidy("uninstall", "apps").Exits(1).Says("could not be read", s.Group)
	s.HoldsOnly(stranger, "Secret/sh.helm.release.v1.apps.v1")
	s.Intact("Namespace/" + s.Namespace + "-apps")
}

// It runs alone because a type that cannot be listed stalls the collector of older clusters.
func TestADeadConversionWebhookHidesItsKindAndKeepsTheRecord(t *testing.T) {
	s := scene.New(t, scene.Alone, scene.CollectorOff)
	defineWidgetsForNow(t, s)
	s.Install("kind-no-longer-served")
	s.InstallAs("blog", "failed-upgrade")
	s.Create("{apiVersion: $GROUP/v1, kind: Widget, metadata: {name: shop-two}}")
	s.Patch(widgetCRD(s), `{spec: {
  versions: [{name: v1, served: false, storage: false, `+anySchema+`}, {name: v2, served: true, storage: true, `+anySchema+`}],
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: $NAMESPACE, name: absent}}}}}}`)
	awaitUnserved(s, s.Group+"/v1")

	assert.Contains(t, unchecked(s.Tidy("uninstall", "blog", "-o=json").Exits(0)), "widgets")
	assert.Contains(t, unchecked(s.Uninstall("--no-hooks").Exits(3)), "widgets")
	s.Intact(scene.Record)

	s.Patch(widgetCRD(s), "{spec: {conversion: {strategy: None, webhook: null}}}")
	s.Until("Widgets to be served again", func() bool {
		return s.Cluster.Client.Discovery().RESTClient().Get().AbsPath("/apis", s.Group, "v2/widgets").Do(t.Context()).Error() == nil
	})
	s.Uninstall("--no-hooks").Exits(0).Lists("removed", "manifest", "Widget/shop-one")
	s.HoldsOnly("Widget/shop-two")
}

func failingToList(resource string) faultproxy.Rule {
	return func(r *faultproxy.Request) faultproxy.Fault {
		if r.Is(http.MethodGet, "/"+resource) {
			return faultproxy.Fail
		}
		return faultproxy.None
	}
}

func TestDependentsThatCannotBeListedAreNotTakenForGone(t *testing.T) {
	for _, resource := range []string{"pods", "replicasets", "deployments"} {
		t.Run(resource, func(t *testing.T) {
			s := scene.New(t, scene.CollectorOff)
			stranger := scene.Ref(s.Create(podNamed("web-debug", "")))
			s.Install("orphaned-pods")
			s.Settle(3)
			assert.Contains(t, unchecked(s.Through(failingToList(resource)).Uninstall("--gc-wait=0s").Exits(3)), resource)
			s.Uninstall("--gc-wait=0s").Exits(0)
			s.HoldsOnly(stranger)
		})
	}
}

func TestAnOperatorStaysThoughItsCustomResourcesCouldNotBeListedAtFirst(t *testing.T) {
	const moreThanTheRetriesOfOneList = 5
	s := scene.New(t)
	defineWidgetsForNow(t, s)
	s.Install("operator-removed-first")
	var lists atomic.Int32
	blip := s.Through(func(r *faultproxy.Request) faultproxy.Fault {
		if r.Is(http.MethodGet, s.Namespace+"/widgets") && lists.Add(1) <= moreThanTheRetriesOfOneList {
			return faultproxy.Fail
		}
		return faultproxy.None
	})
	tidy, gate := blip.UninstallFrozenAt(faultproxy.After, http.MethodDelete, "/widgets/shop-db")
	s.Intact("Deployment/shop-operator")
	s.Patch("Widget/shop-db", noFinalizers)
	gate.Open()
	tidy.Wait().Exits(0)
	s.HoldsOnly()
}

func TestACRDWhoseObjectsCannotBeListedIsNotDeleted(t *testing.T) {
	s := scene.New(t)
	s.Install("crd-takes-others")
	s.Create(preciousWidget)
	mark := s.Mark()
	s.Through(failingToList("widgets")).Uninstall().Exits(1).Says("could not be read")
	assert.Empty(t, s.Writes(mark))
}

func TestAKindThatIsWithdrawnDuringTheSurveyHidesNothing(t *testing.T) {
	s := scene.New(t)
	s.DefineWidgets()
	stranger := lookAlike(s)
	s.Install("namespace-takes-others")
	tidy, gate := s.UninstallFrozenAt(faultproxy.Before, http.MethodGet, s.Group+"/v1/namespaces/"+s.Namespace+"-apps/widgets")
	s.Delete(widgetCRD(s), metav1.DeletePropagationBackground)
	s.AwaitGone(widgetCRD(s))
	awaitUnserved(s, s.Group+"/v1")
	gate.Open()
	assert.NotContains(t, unchecked(tidy.Wait().Exits(0)), "widgets."+s.Group)
	s.HoldsOnly(stranger)
}
