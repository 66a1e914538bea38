package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// These tests are about what a release's pods make with no owner reference. Nothing runs, so the tests make it for them.

func leaseHeldBy(name, holder string) string {
	return document("coordination.k8s.io/v1", "Lease", name, "", "spec: {holderIdentity: "+holder+", leaseDurationSeconds: 60}")
}

// awaitNextSecond makes what has been created so far older than what follows, as timestamps have whole seconds.
func awaitNextSecond() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) }

func TestALeaseGoesWithThePodThatHoldsIt(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	system := s.Neighbour()
	s.Install(s.NewChart(workloadWith("Deployment", "operator", asBot, "") + botThatManages(s, "coordination.k8s.io", "leases", system.Namespace)))
	s.Settle(1)
	pod := s.List("Pod")[0].GetName()
	s.Create(leaseHeldBy("here", pod+"_0c1d") + leaseHeldBy("taken-over", pod+"_0c1d") + leaseHeldBy("longer-name", pod+"x_0c1d"))
	system.Create(leaseHeldBy("there", pod+"-external-controller") + leaseHeldBy("theirs", "scheduler_77aa"))

	tidy, gate := s.UninstallFrozenAt(faultproxy.After, http.MethodDelete, "/deployments/operator")
	s.Patch("Lease/taken-over", "{spec: {holderIdentity: standby_91fe}}")
	gate.Open()

	tidy.Wait().Exits(0).Lists("removed", "lease", "Lease/here", "Lease/there")
	s.HoldsOnly("Lease/taken-over", "Lease/longer-name")
	system.HoldsOnly("Lease/theirs")
}

func TestARerunRemovesTheLeaseOfAPodThatHasGone(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(workloadWith("Deployment", "operator", "", "")))
	s.Settle(1)
	s.Create(leaseHeldBy("leader", s.List("Pod")[0].GetName()+"_0c1d") + leaseHeldBy("theirs", "scheduler_77aa"))
	tidy, _ := s.UninstallFrozenAt(faultproxy.Before, http.MethodDelete, "/leases/leader")
	tidy.Kill()
	s.Settle(0)

	s.Uninstall().Exits(0).Lists("removed", "lease", "Lease/leader")
	s.HoldsOnly("Lease/theirs")
}

func TestOnlyWhatTheReleaseGeneratedGoesWithDeleteGenerated(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	system := s.Neighbour()
	program, systemProgram := s.By("keymaker"), system.By("keymaker")
	program.Create(secretWith("older", ""))
	awaitNextSecond()
	s.Install(s.NewChart(botThatManages(s, "", "secrets, services", system.Namespace) + workloadWith("Deployment", "operator",
		asBot+", "+mountingSecrets("tls", "older", "by-hand", "synced", "shared"),
		"command: [keymaker], args: [--service="+system.Namespace+"/kubelet, --settings=no-right, --note=not-tls-copy]")))
	s.Settle(1)

	program.Create(secretWith("tls", "") + secretWith("shared", "") + secretWith("tls-copy", "") + configMapWith("no-right", ""))
	s.By(byHand).Create(secretWith("by-hand", "") + document("v1", "Pod", "stranger", "", "spec: {containers: [{name: main, image: app}], "+mountingSecrets("shared")+"}"))
	s.By("external-secrets").Create(secretWith("synced", ""))
	systemProgram.Create(serviceNamed("kubelet") + serviceNamed("kubelet-2"))
	generated := []string{"Secret/tls", "Service/kubelet"}

	plan := s.Uninstall("--dry-run").Exits(0).Lists("kept", "generated", generated...).
		Lists("kept", "unproven", "ConfigMap/no-right").Lists("kept", "generated", "Secret/shared")
	assert.Contains(t, plan.Entry("Secret/tls").Hint, "--delete-generated")
	assert.Contains(t, plan.Entry("Secret/shared").Detail, "Pod/stranger")

	done := s.Uninstall("--delete-generated").Exits(0).Lists("removed", "generated", generated...).Omits("correct-horse")
	system.Gone("Service/kubelet")
	system.Intact("Service/kubelet-2")
	s.Paste(done.Entry("ConfigMap/no-right").Hint).Exits(0)
	s.HoldsOnly("Secret/older", "Secret/by-hand", "Secret/synced", "Secret/shared", "Secret/tls-copy", "Pod/stranger")
}

func TestTheSecretOfTheReleasesCertificateIsGenerated(t *testing.T) {
	s := scene.New(t)
	defineWidgetsForNow(t, s)
	certificate := func(name, secret string) string {
		return document(s.Group+"/v1", "Widget", name, "", "spec: {secretName: "+secret+"}")
	}
	s.Install(s.NewChart(certificate("web", "web-tls") + workloadWith("Deployment", "web", mountingSecrets("web-tls", "wildcard-tls"), "")))
	s.By(byHand).Create(certificate("wildcard", "wildcard-tls"))
	s.By("issuer").Create(secretWith("web-tls", "annotations: {example.com/certificate-name: web}") +
		secretWith("wildcard-tls", "annotations: {example.com/certificate-name: wildcard}"))

	s.Uninstall("--delete-generated").Exits(0).Lists("removed", "generated", "Secret/web-tls").Lists("kept", "unproven", "Secret/wildcard-tls")
	s.HoldsOnly("Widget/wildcard", "Secret/wildcard-tls")
}

// databaseUsing returns a StatefulSet whose pod mounts that Secret, and whose claim is databaseClaim.
func databaseUsing(secret string) string {
	return document("apps/v1", "StatefulSet", "db", "", "spec: {serviceName: db, selector: {matchLabels: {app: db}}, "+
		"template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: keymaker}], "+mountingSecrets(secret)+"}}, "+
		"volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}")
}

const databaseClaim = "PersistentVolumeClaim/data-db-0"

func TestAGeneratedPasswordStaysForAsLongAsItsData(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(databaseUsing("password") + botThatManages(s, "", "secrets")))
	s.By("keymaker").Create(secretWith("password", ""))
	s.Settle(1)

	s.Uninstall("--delete-generated", "--keep-history").Exits(0).Lists("kept", "data", "Secret/password", databaseClaim)
	s.Intact("Secret/password", databaseClaim)
	s.Uninstall("--delete-generated", "--delete-data").Exits(0).Lists("removed", "generated", "Secret/password")
	s.HoldsOnly()
}

func TestHooksOfPrunedRevisionsGo(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		marks := func(release string) string {
			return hookOn("pre-install,pre-upgrade") + ", labels: {app.kubernetes.io/instance: " + release + "}"
		}
		s.By("helm").Create(configMapWith("of-an-earlier-install", marks("shop")))
		awaitNextSecond()
		chart := s.NewChart(configMapWith("settings", "") + "---\napiVersion: v1\nkind: ConfigMap\ndata: {key: value}\nmetadata:\n" +
			"  name: schema-{{ .Release.Revision }}\n  annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}\n  labels: {app.kubernetes.io/instance: shop}\n")
		for range 3 {
			s.Helm("upgrade", "--install", scene.Release, chart, "--history-max=2").Exits(0)
		}
		s.By("helm").Create(configMapWith("of-another-release", marks("shop-2")))
		s.By(byHand).Create(configMapWith("applied-by-hand", marks("shop")))

		s.Uninstall().Exits(0).Lists("removed", "hook", "ConfigMap/schema-1")
		s.HoldsOnly("ConfigMap/of-an-earlier-install", "ConfigMap/of-another-release", "ConfigMap/applied-by-hand")
	})
}
