package e2e

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestAQuotaThatForbidsAHooksPodIsNamedAsTheCause(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(configMapWith("settings", "") + jobWith("backup", "app", hookOn("pre-delete"))))
	quota := scene.Ref(s.Create(document("v1", "ResourceQuota", "no-pods", "", "spec: {hard: {pods: '0'}}")))
	s.Until("the quota to take effect", func() bool {
		_, counted, _ := unstructured.NestedString(s.Get(quota).Object, "status", "used", "pods")
		return counted
	})

	s.TimeOutSaying("exceeded quota: no-pods", func(timeout string) scene.Result { return s.Uninstall(timeout) }).
		Exits(1).Says("pre-delete hook Job/backup").Omits("context deadline exceeded")
	s.Intact("ConfigMap/settings", scene.Record)
}

func TestEndlessConflictsAreNamedAsTheCause(t *testing.T) {
	s := scene.New(t)
	const contested = "ConfigMap/contested"
	s.Install(s.NewChart(configMapWith("contested", "") + configMapWith("calm", "")))
	conflicting := s.Through(func(r *faultproxy.Request) faultproxy.Fault {
		if r.Is(http.MethodDelete, "/configmaps/contested") {
			const neverMet = `{"preconditions": {"uid": "another"}}`
			r.Body, r.ContentLength = io.NopCloser(strings.NewReader(neverMet)), int64(len(neverMet))
			r.Header.Set("Content-Type", "application/json")
		}
		return faultproxy.None
	})

	result := conflicting.UninstallUntilHeld(contested, "delete-refused")
	assert.Contains(t, result.Entry(contested).Detail, "conflict")
	s.HoldsOnly(contested, scene.Record)
}

func TestRemoveFinalizerIsOfferedOnlyOnceItsControllerHasHadTime(t *testing.T) {
	s := scene.New(t)
	const held = "ConfigMap/shop-held"
	var attempt *scene.Scene
	var young scene.Entry
	// On a busy machine the finalizer can be old by the time of the report, so that attempt does not count.
	s.Until("a report on a finalizer that is a second or two old", func() bool {
		attempt = s.Neighbour()
		attempt.Install("held-by-finalizer")
		tidy := attempt.StartTidy("uninstall", scene.Release, "-o=json")
		s.Until("the delete", func() bool { return attempt.Get(held).GetDeletionTimestamp() != nil })
		tidy.Interrupt()
		young = tidy.Wait().Entry(held)
		return strings.HasSuffix(young.Detail, "for 1s") || strings.HasSuffix(young.Detail, "for 2s")
	})
	assert.Equal(t, scene.Reason("finalizer"), young.Reason)
	assert.Contains(t, young.Hint, "helm tidy uninstall")
	assert.NotContains(t, young.Hint, "--remove-finalizer")

	old := attempt.UninstallUntilHeld(held, "finalizer").Entry(held)
	assert.Contains(t, old.Hint, "--remove-finalizer example.com/hold")
}

// denyDeletes registers a webhook that denies the next deletes of a ConfigMap, and returns how many denials it has left.
func denyDeletes(t *testing.T, s *scene.Scene, configMap, message string, times int32) *atomic.Int32 {
	t.Helper()
	var left atomic.Int32
	left.Store(times)
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if !assert.NoError(t, json.NewDecoder(r.Body).Decode(&review)) {
			return
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		if review.Request.Name == configMap && (*review.Request.DryRun || left.Add(-1) >= 0) {
			review.Response.Allowed, review.Response.Result = false, &metav1.Status{Code: http.StatusForbidden, Message: message}
		}
		assert.NoError(t, json.NewEncoder(w).Encode(review))
	}))
	t.Cleanup(webhook.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw})
	s.Create(document("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "$NAMESPACE", "", `webhooks:
  - name: freeze.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {url: "`+webhook.URL+`", caBundle: `+base64.StdEncoding.EncodeToString(authority)+`}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NAMESPACE}}
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [DELETE]}]`))
	s.Until("the webhook to take effect", func() bool {
		dryRun := metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}
		return apierrors.IsForbidden(s.Cluster.Client.CoreV1().ConfigMaps(s.Namespace).Delete(t.Context(), configMap, dryRun))
	})
	return &left
}

// A run gives up on a delete that RBAC forbids, whereas admission may allow the next attempt.
func TestAnAdmissionDenialThatSoundsLikeRBACIsRetried(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(configMapWith("settings", "")))
	left := denyDeletes(t, s, "settings", `configmaps "settings" is forbidden: User "ci" cannot delete resource "configmaps" during a backup`, 2)

	s.Uninstall().Exits(0).Lists("removed", "manifest", "ConfigMap/settings")
	assert.Negative(t, left.Load(), "the webhook should have denied twice, and then allowed")
	s.HoldsOnly()
}
