package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestARedeployUnderTheSameNamesSurvivesAndWhatAnEndingPodPutBackGoes(t *testing.T) {
	s := scene.New(t)
	database := workloadWith("Deployment", "db", asBot+", nodeName: slow", "env: [{name: PATRONI_SCOPE, value: db}]")
	s.Install(s.NewChart(database + serviceNamed("config") + serviceNamed("web") + secretWith("login", "") + botThatManages(s, "", "services, secrets")))
	s.Settle(1)
	pod := scene.Ref(s.List("Pod")[0])
	s.Patch(pod, "{metadata: {"+heldByController+"}}")

	uninstall := startUninstall(s)
	s.AwaitGone("Service/config", "Service/web", "Secret/login")
	s.By("Patroni").Create(serviceNamed("config") + secretWith("login", ""))
	s.By("kluctl").Create(serviceNamed("web"))
	s.Patch(pod, noFinalizers)

	uninstall.Wait().Exits(0).Lists("kept", "unproven", "Service/web", "Secret/login")
	s.Intact("Service/web", "Secret/login")
	s.Gone("Service/config")
}

func TestARestoredCopyWithHelmsAnnotationsSurvives(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(configMapWith("settings", "")))
	uninstall, gate := s.UninstallFrozenAt(faultproxy.After, http.MethodDelete, "/configmaps/settings")
	s.By("velero-server").Create(configMapWith("settings", "annotations: {meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: $NAMESPACE}"))
	gate.Open()
	uninstall.Wait().Exits(0).Lists("kept", "unproven", "ConfigMap/settings")
	s.HoldsOnly("ConfigMap/settings")
}

func TestMountingASecretIsNotMakingIt(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(botThatManages(s, "", "secrets") +
		workloadWith("Deployment", "web", asBot+", "+mountingSecrets("own", "from-ansible", "synced", "unknown", "blogs"), "command: [/bin/ca-issuer]")))
	for name, manager := range map[string]string{"own": "CAIssuer", "from-ansible": "OpenAPI-Generator", "synced": "manager", "unknown": "timoni"} {
		s.By(manager).Create(secretWith(name, ""))
	}
	s.By("CAIssuer").Create(secretWith("blogs", "labels: {app.kubernetes.io/instance: blog}"))
	theirs := []string{"Secret/from-ansible", "Secret/synced", "Secret/unknown", "Secret/blogs"}
	s.Uninstall("--delete-generated").Exits(0).Lists("removed", "generated", "Secret/own").Lists("kept", "unproven", theirs...)
	s.HoldsOnly(theirs...)
}

func TestADetachedObjectAndAPersonsCopyOfAJobSurvive(t *testing.T) {
	s := scene.New(t, scene.Helm3)
	s.Install(s.NewChart(configMapWith("settings", "")+configMapWith("detached", "")+jobWith("migrate", "app", "")), s.PostRenderer("--release-name=shop")...)
	s.Patch("ConfigMap/detached", "{metadata: {annotations: null}}")
	s.By(byHand).Create(jobWith("migrate-again", "app", "labels: {helm-tidy/release: shop}"))
	s.Uninstall().Exits(0).Lists("kept", "unproven", "ConfigMap/detached", "Job/migrate-again")
	s.Intact("ConfigMap/detached", "Job/migrate-again")
	s.Gone("ConfigMap/settings", "Job/migrate")
}

func TestASweepTakesOnlyTheJobsThatWillNeitherComeBackNorBeMissed(t *testing.T) {
	s := scene.New(t)
	s.By("Terraform").Create(jobWith("terraforms", "app", "labels: {team: a}"))
	s.By(byHand).Create(jobWith("by-hand", "app", "") + jobWith("awaited", "app", "") + atZero(workloadWith("Deployment", "web", "", "args: [job, awaited]")))
	awaitSucceededJobs(t, s, 3)
	sweepNow(s, "--jobs").Exits(0).Lists("kept", "would-rerun", "Job/terraforms").Lists("kept", "in-use", "Job/awaited")
	s.Intact("Job/terraforms", "Job/awaited")
	s.Gone("Job/by-hand")
	sweepNow(s, "--jobs", "-l", "team=a").Exits(0)
	s.Gone("Job/terraforms")
}

func TestAChoiceSkipsWhatADeployerInAnotherClusterInstalled(t *testing.T) {
	s := scene.New(t)
	s.InstallAs("flux", s.NewChart(configMapWith("flux", fluxLabels("flux", "hub"))))
	s.InstallAs("k3s", s.NewChart(configMapWith("k3s", "")))
	s.Patch(recordOf("k3s", 1), "{metadata: {labels: {helmcharts.helm.cattle.io/configHash: a1}}}")
	s.InstallAs("own", s.NewChart(configMapWith("own", "")))
	assert.Equal(t, map[string]string{"flux": "managed", "k3s": "managed"}, skippedIn(t, s.Tidy("uninstall", "--all", "-o=json").Exits(0)))
	s.Gone("ConfigMap/own")
}

// fluxLabels returns the metadata that Flux gives the objects of that HelmRelease.
func fluxLabels(name, namespace string) string {
	return "labels: {helm.toolkit.fluxcd.io/name: " + name + ", helm.toolkit.fluxcd.io/namespace: " + namespace + "}"
}
