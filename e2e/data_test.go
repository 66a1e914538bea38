package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// bind gives the claim a volume, as a provisioner would, so that it holds data. It returns the volume.
func bind(s *scene.Scene, claim string) string {
	s.Until(claim, func() bool { return s.Find(claim) != nil })
	live := s.Get(claim)
	volume := s.Namespace + "-" + live.GetName()
	s.By("csi-provisioner").Create(document("v1", "PersistentVolume", volume, "", fmt.Sprintf(
		"spec: {capacity: {storage: 8Gi}, accessModes: [ReadWriteOnce], persistentVolumeReclaimPolicy: Delete, storageClassName: %q, "+
			"csi: {driver: disk.example.com, volumeHandle: %s}, claimRef: {namespace: %s, name: %s, uid: %s}}",
		textAt(live, "spec", "storageClassName"), volume, s.Namespace, live.GetName(), live.GetUID())))
	s.Until(claim+" to bind", func() bool { return textAt(s.Get(claim), "status", "phase") == "Bound" })
	return "PersistentVolume/" + volume
}

const uploadsClaim = "PersistentVolumeClaim/uploads"

// lookedUpPassword is a Secret as most database charts have it: random, and reused if it exists.
const lookedUpPassword = `---
{{ $old := lookup "v1" "Secret" .Release.Namespace "login" }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data: {password: {{ if $old }}{{ $old.data.password }}{{ else }}{{ randAlphaNum 12 | b64enc }}{{ end }}}
`

func TestAReinstallFindsItsClaimsAndTheirPassword(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		chart := s.NewChart(databaseUsing("login") + lookedUpPassword + secretWith("token", "") + secretWith("registry", "") +
			claimWith("uploads", "") + claimWith("never-bound", "") +
			workloadWith("Deployment", "web", mountingClaim("uploads")+", imagePullSecrets: [{name: registry}]", ""))
		install := func(s *scene.Scene) {
			s.Install(chart)
			bind(s, databaseClaim)
			bind(s, uploadsClaim)
		}
		plain := s.Neighbour()
		install(plain)
		plain.Helm("uninstall", scene.Release, "--wait").Exits(0)
		plain.Gone(uploadsClaim, "Secret/login")

		install(s)
		data := []string{databaseClaim, uploadsClaim, "Secret/login"}
		password := textAt(s.Get("Secret/login"), "data", "password")
		s.Uninstall().Exits(0).Lists("kept", "data", data...)
		s.HoldsOnly(data...)
		kept := s.Contents()

		s.Install(chart)
		s.Unchanged(kept)
		assert.Equal(t, password, textAt(s.Get("Secret/login"), "data", "password"))

		s.Uninstall("--keep-history").Exits(0)
		s.Uninstall("--delete-data").Exits(0).Lists("removed", "", data...)
		s.HoldsOnly()
	})
}

func TestABoundClaimThatWouldGoWithItsOwnerMakesTidyRefuse(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.DefineWidgets()
	scratch := strings.Replace(databaseUsing("none"), "serviceName: db,", "serviceName: db, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete},", 1)
	s.Install(s.NewChart(widgetWith(s, "database", "") + scratch))
	s.By("operator").Create(claimWith("database-1", ""), s.Get("Widget/database"))
	bind(s, "PersistentVolumeClaim/database-1")
	bind(s, databaseClaim)
	s.Until("the set to own its claim", func() bool { return len(s.Get(databaseClaim).GetOwnerReferences()) > 0 })
	mark := s.Mark()

	refused := s.Uninstall("--allow-collateral").Exits(1).Says("database-1", "8Gi", "--delete-data").Omits("data-db-0")
	refused.Lists("kept", "", "PersistentVolumeClaim/database-1")
	assert.Empty(t, s.Writes(mark))

	// The cure that the refusal names. The claim that the chart calls disposable goes with no flag.
	s.Patch("Widget/database", "{metadata: {annotations: {"+keepAnnotation+"}}}")
	s.Uninstall().Exits(0).Lists("removed", "", databaseClaim)
	s.HoldsOnly("Widget/database", "PersistentVolumeClaim/database-1")
}

func TestABoundClaimInATemplatedNamespaceNeedsDeleteDataToo(t *testing.T) {
	s := scene.New(t)
	inner := s.In(s.Namespace + "-inner")
	s.Install(s.NewChart(document("v1", "Namespace", inner.Namespace, "", "") + claimWith("uploads", "namespace: "+inner.Namespace)))
	bind(inner, uploadsClaim)

	s.Uninstall().Exits(1).Says("uploads", "8Gi", "--delete-data")
	refused := s.Uninstall("--allow-collateral").Exits(1).Says("uploads", "8Gi")
	inner.Intact(uploadsClaim)
	s.Paste(commandIn(t, refused.Report().Error)).Exits(0)
	s.Gone("Namespace/" + inner.Namespace)
}

func TestAHookOfACustomKindStaysUnlessItsOwnPolicyRemovesIt(t *testing.T) {
	s := scene.New(t)
	s.DefineWidgets()
	s.Install(s.NewChart(configMapWith("settings", "") + widgetWith(s, "orders", hookOn("pre-install")) +
		widgetWith(s, "snapshot", hookOn("pre-delete")) + widgetWith(s, "probe", hookOn("pre-delete", deleteOnSuccess))))
	s.Uninstall("--keep-history").Exits(0).Lists("kept", "data", "Widget/orders", "Widget/snapshot")
	s.HoldsOnly(scene.Record, "Widget/orders", "Widget/snapshot")
	s.Uninstall("--delete-data").Exits(0)
	s.HoldsOnly()
}

func TestDataGoesOnlyAfterThePostDeleteHookThatMayBackItUp(t *testing.T) {
	s := scene.New(t)
	const rbac = "rbac.authorization.k8s.io"
	provisioner := workloadWith("Deployment", "provisioner", asBot, "") + document("v1", "ServiceAccount", "bot", "", "") +
		document("storage.k8s.io/v1", "StorageClass", s.Namespace, "", "provisioner: disk.example.com") +
		document(rbac+"/v1", "ClusterRole", s.Namespace, "", `rules: [{apiGroups: [""], resources: [persistentvolumes], verbs: [delete]}]`) +
		document(rbac+"/v1", "ClusterRoleBinding", s.Namespace, "",
			"roleRef: {apiGroup: "+rbac+", kind: ClusterRole, name: "+s.Namespace+"}\nsubjects: [{kind: ServiceAccount, name: bot, namespace: "+s.Namespace+"}]")
	database := strings.Replace(databaseUsing("login"), "accessModes:", "storageClassName: "+s.Namespace+", accessModes:", 1)
	s.Install(s.NewChart(database + secretWith("login", "") + provisioner + jobWith("backup", "hang", hookOn("post-delete"))))
	volume := bind(s, databaseClaim)
	s.Patch(databaseClaim, "{metadata: {finalizers: [kubernetes.io/pvc-protection, example.com/slow]}}")

	uninstall := startUninstall(s, "--delete-data")
	s.Until("the hook", func() bool { return s.Find("Job/backup") != nil })
	s.Gone("StatefulSet/db")
	s.Intact(databaseClaim, "Secret/login", "Deployment/provisioner")

	finishPodsOf(s, "backup")
	s.Until("the claim's delete", func() bool { return s.Get(databaseClaim).GetDeletionTimestamp() != nil })
	assert.Equal(t, "uninstalling", s.Get(scene.Record).GetLabels()["status"], "under which Helm refuses to install again")
	s.Intact("Deployment/provisioner")
	s.Patch(databaseClaim, noFinalizers)
	s.Delete(volume, metav1.DeletePropagationBackground)
	uninstall.Wait().Exits(0)
	s.HoldsOnly()
}

func TestNothingBeginsWhileTheListingOfClaimsFails(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(hooked("shop")))
	mark := s.Mark()
	failing := s.Through(failingToList("persistentvolumeclaims"))
	failing.Uninstall("--dry-run").Exits(3)
	assert.False(t, failing.Uninstall().Exits(3).Says("Nothing was changed", "persistentvolumeclaims").Report().Clean)
	assert.Empty(t, s.Writes(mark))

	failing.Uninstall("--delete-data").Exits(3).Lists("kept", "data", "ConfigMap/shop-hook")
	s.HoldsOnly(scene.Record, "ConfigMap/shop-hook")
	s.Uninstall().Exits(0)
	s.HoldsOnly()
}

func TestAHookStaysIfRBACHidesTheClaimsThatItCouldOwn(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(hooked("shop")))
	s.By("operator").Create(claimWith("database-1", ""), s.Get("ConfigMap/shop-hook"))
	tenant := asTenant(s, `{apiGroups: [""], resources: [configmaps, secrets, pods, replicationcontrollers], verbs: ["*"]},
		{apiGroups: [apps, batch], resources: ["*"], verbs: ["*"]}`)
	result := tenant.Uninstall().Exits(0).Lists("kept", "data", "ConfigMap/shop-hook")
	assert.Empty(t, result.Entry("ConfigMap/shop-hook").Hint)
	s.Gone("ConfigMap/shop-settings")
	s.Intact("ConfigMap/shop-hook", "PersistentVolumeClaim/database-1")
}

func TestAClaimThatBindsDuringTheRunIsKept(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(claimWith("uploads", "") + configMapWith("settings", "")))
	uninstall, gate := s.UninstallFrozenAt(faultproxy.Before, http.MethodDelete, "/persistentvolumeclaims/uploads")
	bind(s, uploadsClaim)
	gate.Open()
	require.Equal(t, scene.Reason("data"), uninstall.Wait().Exits(0).Entry(uploadsClaim).Reason)
	s.HoldsOnly(uploadsClaim)
}

func TestHelmRefusesAReinstallWhileTheClaimsOfKeptHistoryGo(t *testing.T) {
	s := scene.New(t)
	chart := s.NewChart(databaseUsing("none") + jobWith("backup", "app", hookOn("pre-delete")))
	s.Install(chart)
	s.Settle(1)
	s.Uninstall("--keep-history").Exits(0)
	s.Patch(databaseClaim, "{metadata: {"+heldByController+"}}")
	mark := s.Mark()

	cut, _ := s.UninstallFrozenAt(faultproxy.After, http.MethodDelete, "/data-db-0", "--keep-history", "--delete-data")
	cut.Kill()
	s.Helm("upgrade", "--install", scene.Release, chart).Exits(1)

	s.Patch(databaseClaim, noFinalizers)
	s.Uninstall("--keep-history", "--delete-data").Exits(0)
	s.HoldsOnly(scene.Record)
	assert.Empty(t, jobsStarted(s, mark), "it is still history, whose hooks have run")
	assert.Equal(t, "uninstalled", s.Get(scene.Record).GetLabels()["status"])
}
