package e2e

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// site is a namespace with a release that needs every step of an uninstall, among neighbours that look like it.
type site struct {
	*scene.Scene
	neighbours scene.Contents
	mark       lab.AuditMark
}

var siteFlags = []string{"--delete-data", "--gc-wait=100ms"}

const siteChart = "interrupted-uninstall"

// defineWidgetsForNow removes the CRD at the test's end, as each one that stays slows every later survey.
func defineWidgetsForNow(t *testing.T, s *scene.Scene) {
	t.Helper()
	name := s.DefineWidgets().GetName()
	t.Cleanup(func() {
		assert.NoError(t, s.Cluster.Client.Discovery().RESTClient().Delete().
			AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", name).Do(context.Background()).Error())
	})
}

// newSite needs the Widget CRD.
func newSite(s *scene.Scene) site {
	const labels = "app.kubernetes.io/instance: shop, app: db"
	const quickly = "--disable-openapi-validation" // which is most of what an install costs
	s.InstallAs("shop-2", "adopted-object", quickly)
	s.Create(configMapNamed("shop-2-child", labels), s.Create("{apiVersion: $GROUP/v1, kind: Widget, metadata: {name: shop-two}}"))
	s.Create(podNamed("shop-debug", labels))
	s.Create(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-shop-db-0-backup, labels: {` + labels + `}},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	neighbours := s.Contents()

	s.Install(siteChart, "--set=group="+s.Group, quickly)
	s.Helm("upgrade", scene.Release, s.Chart(siteChart), "--reuse-values", quickly).Exits(0)
	// Once their owners are gone, nothing in these says whose they were.
	s.Create(configMapNamed("anonymous-grandchild", ""), s.Create(configMapNamed("anonymous-child", ""), s.Get("Widget/shop-one")))
	s.Until("the controllers", func() bool { return len(s.List("Pod")) == 3 && len(s.List("EndpointSlice")) > 0 })
	return site{Scene: s, neighbours: neighbours, mark: s.Mark()}
}

// latestRecord is the Secret without which the release is no longer found.
const latestRecord = "sh.helm.release.v1.shop.v2"

func (s site) hasRecord() bool { return s.Find("Secret/"+latestRecord) != nil }

func awaitJobs(t *testing.T, s *scene.Scene) {
	t.Helper()
	s.Until("the Jobs to finish", func() bool {
		jobs, err := s.Cluster.Client.BatchV1().Jobs(s.Namespace).List(t.Context(), metav1.ListOptions{})
		require.NoError(t, err)
		for _, job := range jobs.Items {
			if job.Status.CompletionTime == nil {
				return false
			}
		}
		return true
	})
}

// rerun repeats an uninstall that was cut short. It first lets the hooks finish, so that they have succeeded unobserved.
func (s site) rerun(t *testing.T) {
	t.Helper()
	awaitJobs(t, s.Scene)
	if s.hasRecord() {
		s.Uninstall(siteFlags...).Exits(0)
	} else {
		s.Uninstall(siteFlags...).Exits(1).Says("not found")
	}
	s.isTidy(t)
}

// isTidy checks the end that every uninstall of the site must reach, however it got there.
func (s site) isTidy(t *testing.T) {
	t.Helper()
	assert.Equal(t, s.neighbours, s.Contents(), "in %s", s.Namespace)
	assert.Equal(t, []string{"shop-backup", "shop-deregister"}, jobsStarted(s.Scene, s.mark), "each hook should run once in %s", s.Namespace)
	writes := s.Writes(s.mark)
	requireGuardedDeletes(t, writes)
	for _, request := range writes {
		touched := slices.ContainsFunc(s.neighbours.Refs(), func(ref string) bool { return strings.HasSuffix(ref, "/"+request.Object.Name) })
		assert.False(t, touched || request.Object.Namespace != s.Namespace, "a neighbour got %s", request)
	}
}

// requireGuardedDeletes lets a delete do without a resourceVersion only if it repeats one, as freeing an object does.
func requireGuardedDeletes(t *testing.T, writes []lab.Request) {
	t.Helper()
	deleted := map[string]bool{}
	for _, request := range writes {
		require.NotEqual(t, "deletecollection", request.Verb, request)
		if request.Verb != "delete" {
			continue
		}
		options := request.DeleteOptions
		require.NotNil(t, options.PropagationPolicy, request)
		require.NotNil(t, options.Preconditions, request)
		require.NotEmpty(t, options.Preconditions.UID, request)
		uid := string(*options.Preconditions.UID)
		if !deleted[uid] {
			require.NotEmpty(t, options.Preconditions.ResourceVersion, request)
		}
		deleted[uid] = deleted[uid] || request.Response.Code < http.StatusMultipleChoices
	}
	require.NotEmpty(t, deleted, "the audit log has no deletes")
}
