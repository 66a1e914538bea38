package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// In these tests the test is the controller: it checks what is still there, and then lifts the finalizer.

const heldByController = "finalizers: [example.com/clean-up]"

func startUninstall(s *scene.Scene, more ...string) *scene.Command {
	return s.StartTidy(append([]string{"uninstall", scene.Release, "-o=json", "--timeout=90s"}, more...)...)
}

func TestTheControllerOfAFinalizerOutlivesItsObjectAndNothingElseWaits(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(
		document("networking.k8s.io/v1", "Ingress", "web", heldByController, "spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}") +
			workloadWith("Deployment", "web", "", "") + secretWith("web-login", "") +
			workloadWith("Deployment", "balancer", asBot+", "+mountingSecrets("cloud-login"), "") + secretWith("cloud-login", "") +
			botThatManages(s, "networking.k8s.io", "ingresses")))
	s.Settle(2)
	needed := []string{"Deployment/balancer", "Secret/cloud-login", "ServiceAccount/bot", "Role/bot", "RoleBinding/bot"}

	stuck := s.UninstallUntilHeld("Ingress/web", "finalizer").Lists("remaining", "waiting", needed...)
	assert.Contains(t, stuck.Entry("Deployment/balancer").Detail, "Ingress/web")
	s.Intact(needed...)
	s.Gone("Deployment/web", "Secret/web-login")

	s.Patch("Ingress/web", noFinalizers)
	s.Uninstall().Exits(0)
	s.HoldsOnly()
}

func TestAnotherOperatorsFinalizerMayWaitForTheReleasesPods(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	defineWidgetsForNow(t, s)
	s.Install(s.NewChart(widgetWith(s, "subnet", heldByController) + workloadWith("Deployment", "web", "", "")))
	s.Settle(1)

	tidy := startUninstall(s)
	s.Until("the pods to go", func() bool { return len(s.List("Pod")) == 0 })
	s.Patch("Widget/subnet", noFinalizers)
	tidy.Wait().Exits(0)
	s.HoldsOnly()
}

func TestAnOperatorThatBelongsToOneOfTheReleasesResourcesGoesLast(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	defineWidgetsForNow(t, s)
	s.Install(s.NewChart(widgetWith(s, "installation", "") + widgetWith(s, "database", heldByController) + botThatManages(s, s.Group, "widgets")))
	s.By("installer").Create(workloadWith("Deployment", "operator", asBot, ""), s.Get("Widget/installation"))
	s.Settle(1)

	s.UninstallUntilHeld("Widget/database", "finalizer")
	s.Intact("Widget/installation", "Deployment/operator", "RoleBinding/bot")

	s.Patch("Widget/database", noFinalizers)
	s.Uninstall().Exits(0)
	s.HoldsOnly()
}

func TestPodsGoBeforeTheCSIDriverOfTheirVolumes(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(document("storage.k8s.io/v1", "CSIDriver", s.Group, "", "spec: {volumeLifecycleModes: [Ephemeral]}") +
		workloadWith("DaemonSet", "driver", "nodeSelector: {example.com/absent: 'true'}", "") +
		workloadWith("Deployment", "web", "nodeName: "+lab.DeadNode+", volumes: [{name: socket, csi: {driver: "+s.Group+"}}]", "")))
	pod := s.Settle(1).Refs("Pod/")[0]

	s.UninstallUntilHeld(pod, "node-unreachable").Lists("remaining", "waiting", "DaemonSet/driver")
	s.Intact("DaemonSet/driver", "CSIDriver/"+s.Group)
}

func TestAnOperatorsReleaseGoesAfterTheReleasesThatNeedIt(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(widgetDefinitionWith(s, "") + workloadWith("Deployment", "operator", asBot, "") + botThatManages(s, s.Group, "widgets")))
	s.List("Widget") // waits until the kind is served
	s.InstallAs("database", s.NewChart(widgetWith(s, "orders", heldByController)))
	s.InstallAs("blog", s.NewChart(configMapWith("posts", "")))

	refusal := s.Uninstall().Exits(1).Says("uninstall that first").Report().Error
	assert.Contains(t, commandIn(t, refusal), "helm tidy uninstall database")

	// The release that is stuck holds back its operator, and no other.
	s.UninstallUntilHeld("Widget/orders", "finalizer", "database", "blog", "--ignore-not-found").Says("not attempted")
	s.Intact("Deployment/operator", scene.Record)
	s.Gone("ConfigMap/posts")

	mark := s.Mark()
	tidy := startUninstall(s, "database")
	s.Until("the uninstall to wait", func() bool {
		return slices.ContainsFunc(s.Requests(mark), func(r lab.Request) bool { return r.Object.Resource == "widgets" })
	})
	s.Patch("Widget/orders", noFinalizers)
	tidy.Wait().Exits(0)
	s.HoldsOnly()
}

func TestRemovingAnOperatorWarnsOfTheObjectsThatHaveItsFinalizer(t *testing.T) {
	s := scene.New(t)
	tenant := s.Neighbour()
	s.Install(s.NewChart(widgetDefinitionWith(s, "annotations: {"+keepAnnotation+"}") + workloadWith("Deployment", "operator", asBot, "") +
		botThatManages(s, s.Group, "widgets")))
	tenant.Create(widgetWith(s, "orders", heldByController) + widgetWith(s, "carefree", ""))

	warnings := s.Uninstall("--dry-run").Exits(0).Warns("Widget/orders in " + tenant.Namespace).Warnings()
	assert.NotContains(t, warnings[0], "carefree")
	tenant.Patch("Widget/orders", noFinalizers)
	assert.Empty(t, s.Uninstall().Exits(0).Warnings())
	s.Delete(widgetCRD(s), "Background")
}
