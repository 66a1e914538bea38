package e2e

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestReadingTheRecordsOfOneNamespaceSaysNothingOfAnother(t *testing.T) {
	s := scene.New(t)
	label, readable := "labels: {test: "+s.Namespace+"}", s.Neighbour()
	s.Install(s.NewChart(jobWith("of-a-live-release", "app", label)))
	readable.By(byHand).Create(jobWith("of-a-gone-release", "app",
		label+", annotations: {meta.helm.sh/release-name: blog, meta.helm.sh/release-namespace: $NAMESPACE}"))
	awaitSucceededJobs(t, s, 1)
	awaitSucceededJobs(t, readable, 1)

	sweeper := asTenant(readable, `{apiGroups: [""], resources: [secrets], verbs: [get, list]}`)
	const rbac = "rbac.authorization.k8s.io"
	readable.Create(document(rbac+"/v1", "ClusterRole", "$NAMESPACE", "", `rules:
  - apiGroups: ["", apps, batch, discovery.k8s.io]
    resources: [jobs, pods, replicasets, controllerrevisions, endpointslices, persistentvolumeclaims,
      cronjobs, daemonsets, deployments, replicationcontrollers, statefulsets]
    verbs: [get, list, delete]`) +
		document(rbac+"/v1", "ClusterRoleBinding", "$NAMESPACE", "", "roleRef: {apiGroup: "+rbac+", kind: ClusterRole, name: $NAMESPACE}\n"+
			"subjects: [{kind: ServiceAccount, name: tenant, namespace: $NAMESPACE}]"))

	// A dry run, because a sweep of all namespaces would reach other tests' objects.
	sweepNow(sweeper, "-A", "--jobs", "--selector=test="+s.Namespace, "--dry-run").Exits(0).
		Lists("kept", "", "Job/of-a-live-release").Lists("planned", "finished", "Job/of-a-gone-release")
}

// downloadsOfRecord counts the requests of a dry run that fetch a release's records in full. The audit log does not
// show whether a list asked for metadata alone, but whole records come in smaller pages than anything else.
func downloadsOfRecord(t *testing.T, s *scene.Scene, release string) (count int) {
	t.Helper()
	const pageOfWholeRecords = "50"
	mark := s.Mark()
	s.Uninstall("--dry-run").Exits(0)
	for _, r := range s.Requests(mark) {
		uri, err := url.Parse(r.URI)
		require.NoError(t, err)
		selector, err := labels.Parse(uri.Query().Get("labelSelector"))
		require.NoError(t, err)
		if r.Object.Resource == "secrets" && uri.Query().Get("limit") == pageOfWholeRecords &&
			selector.Matches(labels.Set{"owner": "helm", "name": release, "status": "deployed"}) {
			count++
		}
	}
	return count
}

func TestOtherReleasesRecordsAreReadOnlyIfTheyMatterAndOnlyOnce(t *testing.T) {
	admin := scene.New(t)
	// A tenant, because the other tests' records come and go.
	s := asTenant(admin, everyRight).WithEnv("HELM_CACHE_HOME=" + t.TempDir())
	hook := configMapWith("bootstrap", hookOn("post-install,post-upgrade"))
	admin.InstallAs("blog", s.NewChart(configMapWith("posts", "")))
	admin.Install(s.NewChart(configMapWith("settings", "")))
	assert.Zero(t, downloadsOfRecord(t, s, "blog"), "every object has this release's annotations")

	admin.Helm("upgrade", scene.Release, s.NewChart(hook)).Exits(0)
	assert.Equal(t, 1, downloadsOfRecord(t, s, "blog"), "a hook names no release, so it may be another's")
	assert.Zero(t, downloadsOfRecord(t, s, "blog"), "the cache has it")

	admin.Helm("upgrade", "blog", s.NewChart(hook)).Exits(0)
	s.Uninstall().Exits(0).Lists("kept", "other-release", "ConfigMap/bootstrap")
	s.Intact("ConfigMap/bootstrap")
}
