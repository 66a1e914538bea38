package scene

import (
	"maps"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// Record is the Secret that holds the first revision of the release that Install makes.
const Record = "Secret/sh.helm.release.v1." + Release + ".v1"

// Contents is what a namespace holds, by "Kind/name".
type Contents = lab.Contents

// Contents lists every type in the namespace, leaving out Events and what Kubernetes puts in each namespace.
func (s *Scene) Contents() Contents {
	s.t.Helper()
	resources, err := s.api.discover()
	require.NoError(s.t, err)
	contents, err := s.Cluster.Contents(s.t.Context(), s.Namespace, resources)
	require.NoError(s.t, err)
	return contents
}

// Settle waits until the namespace has that many pods and the controllers have gone quiet, and returns its contents.
func (s *Scene) Settle(pods int) Contents {
	s.t.Helper()
	var previous, now Contents
	s.Until("the namespace to settle with that many pods", func() bool {
		if len(s.List("Pod")) != pods || !s.servicesHaveEndpoints() {
			return false
		}
		time.Sleep(200 * time.Millisecond)
		previous, now = now, s.Contents()
		return previous != nil && maps.Equal(previous, now) && len(now.Refs("Pod/")) == pods
	})
	return now
}

// servicesHaveEndpoints is asked because a busy controller, unlike a finished one, only seems quiet.
func (s *Scene) servicesHaveEndpoints() bool {
	s.t.Helper()
	sliced := map[string]bool{}
	for _, slice := range s.List("EndpointSlice") {
		sliced[slice.GetLabels()["kubernetes.io/service-name"]] = true
	}
	services, err := s.Cluster.Client.CoreV1().Services(s.Namespace).List(s.t.Context(), metav1.ListOptions{})
	require.NoError(s.t, err)
	for _, service := range services.Items {
		expectsThem := len(service.Spec.Selector) > 0 && service.Spec.ExternalName == "" && service.DeletionTimestamp == nil
		if expectsThem && (!sliced[service.Name] || s.Find("Endpoints/"+service.Name) == nil) {
			return false
		}
	}
	return true
}

// HoldsOnly checks that the namespace holds those objects and no others.
func (s *Scene) HoldsOnly(refs ...string) {
	s.t.Helper()
	assert.ElementsMatch(s.t, refs, s.Contents().Refs(), "list A is what was wrongly deleted, and list B what was left behind")
}

// Unchanged checks that every object in before is still there, under the same UID, and has not been deleted since.
func (s *Scene) Unchanged(before Contents) {
	s.t.Helper()
	require.NotEmpty(s.t, before, "no objects to check")
	now := s.Contents()
	maps.DeleteFunc(now, func(ref string, _ lab.Identity) bool { return before[ref].UID == "" })
	assert.Equal(s.t, before, now, "objects were wrongly deleted")
}

// Intact checks that the objects exist and are not being deleted.
func (s *Scene) Intact(refs ...string) {
	s.t.Helper()
	require.NotEmpty(s.t, refs, "no objects to check")
	for _, ref := range refs {
		object := s.Find(ref)
		assert.True(s.t, object != nil && object.GetDeletionTimestamp() == nil, "%s was wrongly deleted", ref)
	}
}

// Gone checks that the objects do not exist.
func (s *Scene) Gone(refs ...string) {
	s.t.Helper()
	require.NotEmpty(s.t, refs, "no objects to check")
	for _, ref := range refs {
		assert.Nil(s.t, s.Find(ref), "%s was left behind", ref)
	}
}

// AwaitGone waits until the objects do not exist.
func (s *Scene) AwaitGone(refs ...string) {
	s.t.Helper()
	for _, ref := range refs {
		s.Until(ref+" to go", func() bool { return s.Find(ref) == nil })
	}
}
