package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// Each test here has look-alikes, which a lead points at and no proof covers. The collector is off, so that whatever
// goes was deleted by tidy.

// podNamed returns a pod's manifest. labels is the inside of a YAML flow mapping.
func podNamed(name, labels string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {%s}}, spec: {containers: [{name: main, image: app}]}}", name, labels)
}

// configMapNamed is podNamed for a ConfigMap.
func configMapNamed(name, labels string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, labels: {%s}}}", name, labels)
}

func TestManifestObjectsGoAndTheirLookAlikesStay(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	elsewhere := s.Neighbour()
	elsewhere.Install("shop", s.PostRenderer()...)
	s.InstallAs("shop-2", "shop", s.PostRenderer()...)
	s.Create(configMapNamed("shop-dashboard", "release: shop, app.kubernetes.io/instance: shop, app.kubernetes.io/managed-by: Helm"))
	s.Create(podNamed("shop-debug", "app.kubernetes.io/instance: shop"))
	here, there := s.Settle(4), elsewhere.Settle(3)

	s.Install("shop", s.PostRenderer()...)
	s.Settle(7)
	s.Uninstall("--delete-data").Exits(0).Lists("removed", "manifest",
		"Deployment/shop-web", "StatefulSet/shop-db", "Service/shop-web", "Service/shop-db", "ConfigMap/shop-settings")
	s.HoldsOnly(here.Refs()...)
	s.Unchanged(here)
	elsewhere.Unchanged(there)
}

func TestDescendantsOfAnyKindGoToAnyDepth(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.DefineWidgets()
	namesake := s.Create("{apiVersion: v1, kind: ServiceAccount, metadata: {name: shop-own}}")
	s.Create(configMapNamed("child-of-a-namesake", ""), namesake)
	strangers := s.Contents()

	s.Install("adopted-object")
	child := s.Create("{apiVersion: $GROUP/v1, kind: Widget, metadata: {name: child}}", s.Get("ConfigMap/shop-own"))
	grandchild := s.Create("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: grandchild}}", child)
	s.Create(podNamed("two-owners-that-go", ""), grandchild, s.Get("ConfigMap/common"))

	s.Uninstall().Exits(0).Lists("removed", "descendant", "Widget/child", "Lease/grandchild", "Pod/two-owners-that-go")
	s.HoldsOnly(strangers.Refs()...)
	s.Unchanged(strangers)
}

func TestDanglingObjectsGoOnlyIfALeadTiesThemToTheRelease(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	// Just as dangling: the leftovers of a release whose name starts with this one's, and of no release at all.
	s.InstallAs("shop-2", "shop")
	s.Settle(3)
	s.Delete("Deployment/shop-2-web", metav1.DeletePropagationBackground)
	s.Create(podNamed("nobodys", ""), s.Create(configMapNamed("unrelated", "")))
	s.Delete("ConfigMap/unrelated", metav1.DeletePropagationBackground)
	strangers := s.Settle(4)

	s.Install("shop")
	before := s.Settle(7)
	s.Delete("Deployment/shop-web", metav1.DeletePropagationBackground)

	s.Uninstall("--delete-data").Exits(0).
		Lists("removed", "dangling", before.Refs("ReplicaSet/shop-web-")...).
		Lists("removed", "", before.Refs("Pod/shop-web-")...)
	s.HoldsOnly(strangers.Refs()...)
	s.Unchanged(strangers)
}

func TestOwnerlessPodsGoByTheTrackingLabelAlone(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		elsewhere := s.Neighbour()
		elsewhere.Create(podNamed("same-label", "helm-tidy/release: shop"))
		s.Create(podNamed("other-release", "helm-tidy/release: shop-2"))
		s.Create(podNamed("conventional-label", "app.kubernetes.io/instance: shop"))
		s.Create(configMapNamed("not-a-workload", "helm-tidy/release: shop"))
		s.Create(podNamed("has-an-owner", "helm-tidy/release: shop"), s.Create(configMapNamed("owner", "")))
		here, there := s.Settle(3), elsewhere.Settle(1)

		s.Install("shop", s.PostRenderer()...)
		stray := s.Settle(6).Refs("Pod/shop-web-")[0]
		// As one does to debug a pod: its ReplicaSet disowns it, and makes another.
		s.Patch(stray, "{metadata: {labels: {app.kubernetes.io/name: debug}}}")
		s.Settle(7)

		s.Uninstall("--delete-data").Exits(0).Lists("removed", "tracked", stray)
		s.HoldsOnly(here.Refs()...)
		s.Unchanged(here)
		elsewhere.Unchanged(there)
	}, scene.CollectorOff)
}

func TestOrphansOfAChartThatNeverNamesItsReleaseAreTracked(t *testing.T) {
	s := scene.New(t)
	orphan := func(s *scene.Scene) scene.Contents {
		s.Settle(2)
		s.Delete("Deployment/web", metav1.DeletePropagationOrphan)
		s.AwaitGone("Deployment/web")
		return s.Settle(2)
	}
	plain := s.Neighbour()
	plain.Install("orphaned-pods")
	orphan(plain)
	plain.Helm("uninstall", scene.Release, "--wait").Exits(0)
	require.Len(t, plain.List("Pod"), 2, "plain Helm should leave the orphans")

	s.Install("orphaned-pods", s.PostRenderer()...)
	before := orphan(s)
	s.Uninstall().Exits(0).Lists("removed", "tracked", before.Refs("ReplicaSet/")...)
	s.HoldsOnly()
}

func TestATrackingLabelThatTheReleaseNeverWroteProvesNothing(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Create(podNamed("labelled-by-hand", "helm-tidy/release: shop"))
	s.Install("shop")
	s.Settle(4)
	s.Uninstall("--delete-data").Exits(0)
	s.HoldsOnly("Pod/labelled-by-hand")
	s.Intact("Pod/labelled-by-hand")
}

func TestEveryDeleteNamesItsObjectByUIDAndItsPropagation(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Install("shop")
	s.Settle(3)
	mark := s.Mark()
	s.Uninstall("--delete-data").Exits(0)

	deleted := map[string]bool{}
	for _, request := range s.Writes(mark) {
		require.NotEqual(t, "deletecollection", request.Verb)
		if request.Verb != "delete" || "Secret/"+request.Object.Name == scene.Record { // Helm's driver purges the record
			continue
		}
		deleted[request.Object.Resource] = deleted[request.Object.Resource] || request.Response.Code < http.StatusMultipleChoices
		options := request.DeleteOptions
		assert.NotNil(t, options.PropagationPolicy, request)
		require.NotNil(t, options.Preconditions, request)
		assert.NotNil(t, options.Preconditions.UID, request)
		assert.NotNil(t, options.Preconditions.ResourceVersion, request)
		assert.Nil(t, options.GracePeriodSeconds, request)
	}
	assert.Subset(t, deleted, map[string]bool{"deployments": true, "replicasets": true, "pods": true, "persistentvolumeclaims": true})
}
