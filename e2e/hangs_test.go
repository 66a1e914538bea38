package e2e

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

const noFinalizers = "{metadata: {finalizers: null}}"

func TestTheOperatorOutlivesItsCustomResources(t *testing.T) {
	s := scene.New(t)
	s.DefineWidgets()
	plain := s.Neighbour()
	plain.Install("operator-removed-first", "--set=group="+s.Group)
	plain.Helm("uninstall", scene.Release).Exits(0)
	plain.Gone("Deployment/shop-operator")

	s.Install("operator-removed-first")
	operator := s.Settle(1).Refs("Deployment/", "Pod/")
	held := s.UninstallUntilHeld("Widget/shop-db", "finalizer").Lists("remaining", "waiting", "Deployment/shop-operator")
	assert.Contains(t, held.Entry("Widget/shop-db").Detail, "example.com/operator")
	s.Intact(operator...)

	tidy, gate := s.UninstallFrozenAt(faultproxy.After, http.MethodGet, s.Namespace+"/widgets")
	s.Patch("Widget/shop-db", noFinalizers)
	gate.Open()
	tidy.Wait().Exits(0)
	s.HoldsOnly()
	assert.NotEmpty(t, plain.Get("Widget/shop-db").GetFinalizers(), "plain Helm should leave the Widget hanging")
}

func TestTheHintRemovesTheFinalizerFromTheReleasesObjectsAlone(t *testing.T) {
	s := scene.New(t)
	s.DefineWidgets()
	stranger := scene.Ref(s.Create("{apiVersion: $GROUP/v1, kind: Widget, metadata: {name: shop-cache, finalizers: [example.com/operator]}}"))
	s.Delete(stranger, metav1.DeletePropagationBackground)
	s.Install("operator-removed-first")

	s.Paste(s.UninstallUntilHeld("Widget/shop-db", "finalizer").Entry("Widget/shop-db").Hint).Exits(0)
	s.HoldsOnly(stranger)
}

func TestOnlyTheNamedFinalizerIsRemoved(t *testing.T) {
	s := scene.New(t)
	const held = "ConfigMap/shop-held"
	s.Install("held-by-finalizer")
	s.Patch(held, "{metadata: {finalizers: [example.com/hold, example.com/hold-too]}}")
	tidy, _ := s.UninstallFrozenAt(faultproxy.After, http.MethodPatch, "/shop-held", "--remove-finalizer=example.com/hold")
	tidy.Kill()
	assert.Equal(t, []string{"example.com/hold-too"}, s.Get(held).GetFinalizers())
}

func TestTheReleasesOwnWebhookCannotRefuseItsDeletes(t *testing.T) {
	for name, hook := range map[string]string{"in the manifest": "", "a hook": "post-install"} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			install := func(s *scene.Scene) (webhook string) {
				s.Install("webhook-refuses-deletes", "--set=hook="+hook)
				s.Until("the webhook to refuse", func() bool {
					return apierrors.IsInternalError(s.Cluster.Client.CoreV1().ConfigMaps(s.Namespace).Delete(
						t.Context(), "shop-settings", metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}))
				})
				return "ValidatingWebhookConfiguration/" + s.Namespace + "-shop"
			}
			if hook != "" { // whether Helm deletes a listed webhook in time depends on its version
				plain := s.Neighbour()
				theirs := install(plain)
				plain.Helm("uninstall", scene.Release).Exits(1)
				defer plain.Delete(theirs, metav1.DeletePropagationBackground)
				defer plain.Intact("ConfigMap/shop-settings", theirs)
			}

			stranger := lookAlike(s)
			webhook := install(s)
			s.Uninstall().Exits(0).Lists("removed", "", webhook, "ConfigMap/shop-settings")
			s.Gone(webhook)
			s.HoldsOnly(stranger)
		})
	}
}

// registerWebhook makes a configuration as an operator does at run time. It has no rules, and so is never called.
func registerWebhook(s *scene.Scene, kind, suffix string, services ...string) string {
	hooks := ""
	for i, service := range services {
		hooks += fmt.Sprintf("{name: h%d.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: %s}},", i, service)
	}
	return scene.Ref(s.Create(fmt.Sprintf(
		"{apiVersion: admissionregistration.k8s.io/v1, kind: %sWebhookConfiguration, metadata: {name: $NAMESPACE-%s}, webhooks: [%s]}", kind, suffix, hooks)))
}

const operatorService = "{namespace: $NAMESPACE, name: shop-operator}"

func TestWebhooksThatPointAtNothingRemainUntilTheHintIsRun(t *testing.T) {
	s := scene.New(t)
	plain := s.Neighbour()
	plain.Install("webhook-left-dangling")
	namesakes := registerWebhook(plain, "Validating", "own", operatorService)
	plain.Helm("uninstall", scene.Release).Exits(0)

	s.Install("webhook-left-dangling")
	own := []string{registerWebhook(s, "Validating", "own", operatorService), registerWebhook(s, "Mutating", "own", operatorService)}
	mixed := registerWebhook(s, "Validating", "mixed", operatorService, "{namespace: $NAMESPACE, name: other}")

	result := s.Uninstall().Exits(2).Lists("remaining", "dead-backend", own...).Lists("kept", "shared", mixed)
	s.Intact(own...)
	s.Paste(result.Entry(own[0]).Hint).Exits(0)
	s.Gone(own...)
	s.HoldsOnly()
	s.Intact(mixed, namesakes)
}

// registerDeadAPI makes an aggregated API whose Service has no endpoints, and waits until discovery fails on it.
func registerDeadAPI(t *testing.T, s *scene.Scene, service string) string {
	t.Helper()
	discovery := func() error {
		_, _, err := s.Cluster.Client.Discovery().ServerGroupsAndResources()
		return err
	}
	t.Cleanup(func() { // runs after the APIService is deleted, so that the next test finds discovery whole
		assert.Eventually(t, func() bool { return discovery() == nil }, 2*time.Minute, 100*time.Millisecond)
	})
	api := s.Create(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.$GROUP}, spec: {group: $GROUP, version: v1,
  groupPriorityMinimum: 100, versionPriority: 100, insecureSkipTLSVerify: true, service: ` + service + "}}")
	s.Until("discovery to fail", func() bool { return discovery() != nil })
	return scene.Ref(api)
}

func TestAnAPIServiceThatPointsAtNothingRemainsUntilTheHintIsRun(t *testing.T) {
	s := scene.New(t, scene.Alone)
	stranger := lookAlike(s)
	s.Install("webhook-left-dangling")
	api := registerDeadAPI(t, s, operatorService)

	s.Paste(s.Uninstall().Exits(2).Lists("remaining", "dead-backend", api).Entry(api).Hint).Exits(0)
	s.Gone(api)
	s.HoldsOnly(stranger)
}

func TestPodsOnADeadNodeRemainUntilTheHintIsRun(t *testing.T) {
	s := scene.New(t)
	s.InstallAs("shop-2", "pods-on-dead-node")
	theirs := s.Settle(1).Refs("Pod/")[0]
	s.Helm("uninstall", "shop-2", "--wait").Exits(0)
	s.Install("pods-on-dead-node")
	pod := s.Settle(2).Refs("Pod/shop-web-")[0]

	entry := s.UninstallUntilHeld(pod, "node-unreachable").Entry(pod)
	assert.Contains(t, entry.Detail, "node dead")
	assert.Contains(t, entry.Detail, "containers may still run")
	forced := s.Paste(entry.Hint).Exits(0).Omits("removed nothing")
	assert.Contains(t, forced.Stderr, pod+" out of the API. The containers may still be running")
	s.HoldsOnly(theirs)
}

func TestForcePodsWaitsOutTheGracePeriod(t *testing.T) {
	s := scene.New(t)
	s.Install("shop", "--set=web.node=slow,web.replicas=1")
	before := s.Settle(2)
	s.Uninstall("--force-pods").Exits(0)
	s.HoldsOnly(shopClaim)
	assert.True(t, s.Kubelet.ShutDownCleanly(before[before.Refs("Pod/shop-web-")[0]].UID))
}

func TestWhatIsCreatedAgainWithoutEndIsNamed(t *testing.T) {
	s := scene.New(t)
	s.Install("recreated-object")
	pod := s.Settle(1).Refs("Pod/")[0]
	s.Patch(pod, "{metadata: {"+heldByController+"}}") // it is still ending
	tireless := s.Through(func(r *faultproxy.Request) faultproxy.Fault {
		if r.Is(http.MethodGet, s.Namespace+"/configmaps") {
			_, err := s.Cluster.Client.CoreV1().ConfigMaps(s.Namespace).Create(
				context.Background(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "shop-state"}, Data: map[string]string{"key": "value"}},
				metav1.CreateOptions{FieldManager: "statekeeper"})
			assert.True(t, err == nil || apierrors.IsAlreadyExists(err), err)
		}
		return faultproxy.None
	})
	tireless.UninstallUntilHeld("ConfigMap/shop-state", "recreated")
	require.NotNil(t, s.Find(scene.Record))
	s.Patch(pod, noFinalizers)
	s.Uninstall().Exits(0)
	s.HoldsOnly()
}

func TestAResumedRunCreditsNobodyWithAnEarlierDelete(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Install("shop", "--set=web.replicas=1")
	pod := s.Settle(2).Refs("Pod/shop-web-")[0]
	s.Patch(pod, "{metadata: {"+heldByController+"}}")
	s.UninstallUntilHeld(pod, "finalizer")

	resumed, gate := s.UninstallFrozenAt(faultproxy.After, http.MethodGet, s.Namespace+"/pods")
	s.Patch(pod, noFinalizers)
	gate.Open()
	entry := resumed.Wait().Exits(0).Lists("removed", "", pod).Entry(pod)
	assert.Empty(t, entry.By)
	assert.Equal(t, "was already terminating", entry.Detail)
}
