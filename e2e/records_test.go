package e2e

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

func recordSecret(t *testing.T, s *scene.Scene, revision string) *corev1.Secret {
	t.Helper()
	secret, err := s.Cluster.Client.CoreV1().Secrets(s.Namespace).Get(t.Context(), "sh.helm.release.v1.shop."+revision, metav1.GetOptions{})
	require.NoError(t, err)
	return secret
}

func storedRelease(t *testing.T, secret *corev1.Secret) map[string]any {
	t.Helper()
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(secret.Data["release"])))
	require.NoError(t, err)
	raw, err := io.ReadAll(reader)
	require.NoError(t, err)
	var release map[string]any
	require.NoError(t, json.Unmarshal(raw, &release))
	return release
}

func overwriteRecord(s *scene.Scene, revision, stored string) {
	s.Patch("Secret/sh.helm.release.v1.shop."+revision, "{data: {release: '"+base64Of(stored)+"'}}")
}

func base64Of(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestTheConfigMapDriverIsJournaledAndPurgedAlike(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, secrets *scene.Scene) {
		s := secrets.WithEnv("HELM_DRIVER=configmap")
		secrets.InstallAs("blog", "failed-upgrade")
		theirs := s.Contents()
		failAnUpgrade(s)
		tidy, _ := s.UninstallFrozenAt(faultproxy.Before, http.MethodDelete, "/shop-first")
		tidy.Kill()
		assert.Equal(t, "uninstalling", helmStatus(t, s).Status)

		s.Uninstall().Exits(0).Lists("removed", "manifest", "ConfigMap/shop-first")
		s.HoldsOnly(theirs.Refs()...)
	})
}

func TestAReleaseUnderAnotherDriverIsNotTakenForGone(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.WithEnv("HELM_DRIVER=configmap").Install("shop", s.PostRenderer()...)
	s.Settle(3)
	s.Delete("Deployment/shop-web", metav1.DeletePropagationBackground)
	s.Create(podNamed("disowned", "helm-tidy/release: shop"))
	mark := s.Mark()
	s.Uninstall("--delete-data").Exits(1)
	assert.Empty(t, s.Writes(mark))
}

// sceneForACorruptRecord keeps the record from other tests, as every run reads the records of the whole cluster.
func sceneForACorruptRecord(t *testing.T) *scene.Scene {
	t.Helper()
	s := scene.New(t, scene.Alone)
	t.Cleanup(func() {
		assert.NoError(t, s.Cluster.Client.CoreV1().Secrets(s.Namespace).DeleteCollection(context.Background(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	})
	return s
}

func TestACorruptRecordIsARefusalThatShowsNoneOfIt(t *testing.T) {
	s := sceneForACorruptRecord(t)
	s.Install("data-in-hooks")
	const secret = "correct-horse-battery"
	whole := string(recordSecret(t, s, "v1").Data["release"])
	mark := s.Mark()
	for _, stored := range []string{
		"",
		"not base64: " + secret,
		whole[:len(whole)/8*4],
		base64Of(`{"manifest": "` + secret),
		base64Of("null"),
		base64Of(`{"name": "shop", "manifest": "` + secret + `"}`),
		base64Of(`{"info": {"status": "deployed"}, "hooks": [null]}`),
		base64Of(`{"info": {"status": "deployed"}, "manifest": "kind: Secret\ndata: [` + secret + `: {"}`),
		base64Of(`{"info": {"status": "deployed"}, "hooks": [{"events": ["pre-delete"], "manifest": "data: *` + secret + `"}]}`),
	} {
		overwriteRecord(s, "v1", stored)
		s.Uninstall("--debug", "--ignore-not-found").Exits(1).Says("cannot be decoded", "sh.helm.release.v1.shop.v1").
			Omits("panic", "goroutine", secret, whole[:40], base64Of(secret))
	}
	assert.Empty(t, s.Writes(mark))
}

func TestACorruptEarlierRevisionIsListedAsNotChecked(t *testing.T) {
	s := scene.New(t)
	stranger := lookAlike(s)
	s.Install("failed-upgrade")
	s.Helm("upgrade", scene.Release, s.Chart("failed-upgrade"), "--set=generation=second").Exits(0)
	overwriteRecord(s, "v1", "correct-horse-battery")
	assert.Contains(t, unchecked(s.Uninstall().Exits(0).Omits("correct-horse")), "revision 1")
	s.HoldsOnly(stranger)
}

func TestANeighboursCorruptRecordKeepsWhatItMayList(t *testing.T) {
	s := sceneForACorruptRecord(t)
	sharing := "--set=role=" + s.Namespace
	s.Install("shared-hook", sharing)
	s.InstallAs("blog", "shared-hook", sharing)
	overwriteRecord(s, "v1", "correct-horse-battery")
	s.Tidy("uninstall", "blog", "-o=json").Exits(0).Lists("kept", "other-release", "ServiceAccount/hook-runner").Omits("correct-horse")
	s.HoldsOnly(scene.Record, "ConfigMap/shop-settings", "ServiceAccount/hook-runner")
}

func TestARecordStoredAwayFromItsObjectsAsFluxDoes(t *testing.T) {
	target := scene.New(t, scene.CollectorOff)
	defineWidgetsForNow(t, target)
	storage := target.Neighbour()
	namesakes := []string{scene.Ref(storage.Create(configMapNamed("shop-settings", ""))), lookAlike(storage)}
	target.Install(siteChart)
	target.Settle(2)
	target.Patch("Deployment/shop-web", "{metadata: {labels: {helm.toolkit.fluxcd.io/name: shop, helm.toolkit.fluxcd.io/namespace: flux-system}}}")
	record := recordSecret(t, target, "v1")
	record.ObjectMeta = metav1.ObjectMeta{Name: record.Name, Labels: record.Labels}
	_, err := target.Cluster.Client.CoreV1().Secrets(storage.Namespace).Create(t.Context(), record, metav1.CreateOptions{})
	require.NoError(t, err)
	target.Delete(scene.Record, metav1.DeletePropagationBackground)

	mark := target.Mark()
	target.Uninstall("--delete-data").Exits(1)
	require.Empty(t, target.Writes(mark), "the release is installed, though its record is not here")

	storage.Uninstall(siteFlags...).Exits(0).Says("Flux")
	assert.Equal(t, []string{"shop-backup", "shop-deregister"}, jobsStarted(target, mark))
	target.HoldsOnly()
	storage.HoldsOnly(namesakes...)
}

func TestARecordKeepsWhatHelm4WroteAndBothHelmsReadIt(t *testing.T) {
	s := scene.New(t, scene.Helm4)
	s.Install("hooks-left-behind", "--labels=team=shop", "--set=note=kept")
	written := storedRelease(t, recordSecret(t, s, "v1"))
	require.Contains(t, written, "apply_method", "Helm 4 should write a field that Helm 3 lacks")

	check := func(status, description string) {
		t.Helper()
		secret := recordSecret(t, s, "v1")
		assert.Subset(t, secret.Labels, map[string]string{"team": "shop", "status": status, "owner": "helm", "version": "1"})
		now := storedRelease(t, secret)
		for field, value := range written {
			if field != "info" && field != "hooks" && field != "chart" { // which hold the journal
				assert.Equal(t, value, now[field], field)
			}
		}
		for _, version := range []lab.HelmVersion{lab.Helm3, lab.Helm4} {
			helm, err := version.Tool().Program(t.Context(), "helm")
			require.NoError(t, err)
			s.Run(helm, "history", scene.Release, "-o=json").Exits(0).Says(`"status":"`+status+`"`, description)
			s.Run(helm, "get", "all", scene.Release).Exits(0).Says("shop-settings", "shop-post-delete", "note: kept")
		}
	}
	tidy, _ := s.UninstallFrozenAt(faultproxy.Before, http.MethodDelete, "/shop-settings", "--keep-history")
	tidy.Kill()
	check("uninstalling", "helm tidy: unfinished")

	s.Uninstall("--keep-history").Exits(0)
	check("uninstalled", "Uninstallation complete")
	assert.Equal(t, written["chart"], storedRelease(t, recordSecret(t, s, "v1"))["chart"])
	s.HoldsOnly(scene.Record)
}
