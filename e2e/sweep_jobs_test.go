package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// jobWith returns a Job that runs once, with more fields in its metadata.
func jobWith(name, image, metadata string) string {
	return fmt.Sprintf(`---
apiVersion: batch/v1
kind: Job
metadata: {name: %s, %s}
spec:
  backoffLimit: 0
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: %s}]}}
`, name, metadata, image)
}

func controlledBy(owner *scene.Object) string {
	return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %q, controller: true, blockOwnerDeletion: true}]",
		owner.GetAPIVersion(), owner.GetKind(), owner.GetName(), owner.GetUID())
}

func awaitSucceededJobs(t *testing.T, s *scene.Scene, count int) {
	t.Helper()
	s.Until("the Jobs to succeed", func() bool {
		jobs, err := s.Cluster.Client.BatchV1().Jobs(s.Namespace).List(t.Context(), metav1.ListOptions{})
		require.NoError(t, err)
		succeeded := 0
		for _, job := range jobs.Items {
			if job.Status.CompletionTime != nil {
				succeeded++
			}
		}
		return succeeded == count
	})
}

// Fleet makes its GitRepo the controller of one Job for each commit.
func TestSweepClearsFleetsPileOfJobs(t *testing.T) {
	const commits, withPods = 200, 10
	s := scene.New(t, scene.OwnCluster)
	s.Create(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gitrepos.fleet.cattle.io}
spec:
  group: fleet.cattle.io
  scope: Namespaced
  names: {kind: GitRepo, plural: gitrepos}
  versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`)
	repo := s.Create("{apiVersion: fleet.cattle.io/v1alpha1, kind: GitRepo, metadata: {name: apps}}")
	fleetJob := func(commit int, image string) string {
		return jobWith(fmt.Sprintf("apps-%05x", commit), image, controlledBy(repo)+fmt.Sprintf(`,
  labels: {fleet.cattle.io/gitrepo-generation: "1", fleet.cattle.io/force-sync-generation: "0"},
  annotations: {generation: "1", commit: "%040x"}`, commit))
	}
	s.Create(fleetJob(commits, lab.FailingImage) + fleetJob(commits+1, lab.HangingImage))
	stays := s.Settle(2)
	for commit := range commits {
		job := fleetJob(commit, "fleet")
		if commit >= withPods { // it succeeds without a pod, as if its pod had been cleared long ago
			job = strings.Replace(job, "backoffLimit: 0", "completions: 0", 1)
		}
		s.Create(job)
	}
	awaitSucceededJobs(t, s, commits)
	mark := s.Mark()

	sweepNow(s).Exits(0)
	s.Tidy("sweep", "--jobs").Exits(0).Says("younger than --min-age")
	require.Empty(t, s.Writes(mark))

	assert.Len(t, sweepNow(s, "--jobs").Exits(0).Report().Refs("removed"), commits+withPods)
	s.HoldsOnly(stays.Refs()...)
}

// system-upgrade-controller gives its Jobs no owner, only labels.
func TestSweepClearsThePileOfK3sUpgradeJobs(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	name := func(node string) string { return "apply-k3s-server-on-" + node + "-with-0a1b2c" }
	upgradeJob := func(node, image string) string {
		return jobWith(name(node), image, `annotations: {upgrade.cattle.io/ttl-seconds-after-finished: "900"},
  labels: {upgrade.cattle.io/controller: system-upgrade-controller, upgrade.cattle.io/exclusive: "false", upgrade.cattle.io/node: `+node+`,
    upgrade.cattle.io/plan: k3s-server, upgrade.cattle.io/version: v1.30.3-k3s1, plan.upgrade.cattle.io/k3s-server: 0a1b2c}`)
	}
	s.Create(upgradeJob("broken", lab.FailingImage) + jobWith("backup", "app", ""))
	stays := s.Settle(2)
	s.Create(upgradeJob("n1", "k3s") + upgradeJob("n2", "k3s") + upgradeJob("n3", "k3s"))
	awaitSucceededJobs(t, s, 4)
	s.Delete("Job/"+name("n3"), metav1.DeletePropagationForeground)

	sweepNow(s, "--jobs", "-l", "upgrade.cattle.io/plan").Exits(0).
		Lists("removed", "finished", "Job/"+name("n1"), "Job/"+name("n2")).Lists("removed", "foreground", "Job/"+name("n3"))

	s.HoldsOnly(stays.Refs()...)
}

func TestSweepKeepsJobsThatWouldRunAgain(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(jobWith("migrate", "app", "") + jobWith("hook", "app", "annotations: {helm.sh/hook: post-install}")))
	s.Create(jobWith("argo", "app", `annotations: {argocd.argoproj.io/tracking-id: "app:batch/Job:demo/argo"}`) +
		jobWith("flux", "app", "labels: {kustomize.toolkit.fluxcd.io/name: apps}") +
		jobWith("operated", "app", "labels: {picked: by-label}, "+controlledBy(s.Create(configMapNamed("operator", "")))))
	awaitSucceededJobs(t, s, 5)
	stays := slices.DeleteFunc(s.Settle(5).Refs(), func(ref string) bool { return strings.Contains(ref, "/hook") })

	sweepNow(s, "--jobs").Exits(0).
		Lists("removed", "finished", "Job/hook").Lists("kept", "would-rerun", "Job/migrate", "Job/argo", "Job/flux", "Job/operated")
	s.HoldsOnly(stays...)

	sweepNow(s, "--jobs", "-l", "picked").Exits(0).Lists("removed", "finished", "Job/operated")
	sweepNow(s, "--jobs", "-l", "!picked").Exits(0)
	s.Intact("Job/migrate", "Job/argo", "Job/flux")
}

func TestSweepTakesAHookJobOnceItsHelmReleaseIsGone(t *testing.T) {
	s := scene.New(t, scene.OwnCluster)
	ofFlux := func(release string) string {
		return "labels: {helm.toolkit.fluxcd.io/name: " + release + ", helm.toolkit.fluxcd.io/namespace: $NAMESPACE}"
	}
	hook := ", " + hookOn("pre-install")
	s.By("helm-controller").Create(jobWith("of-gone", "app", ofFlux("gone")+hook) + jobWith("of-live", "app", ofFlux("live")+hook) + jobWith("plain", "app", ofFlux("gone")))
	awaitSucceededJobs(t, s, 3)
	sweepNow(s, "--jobs").Exits(0).Lists("kept", "would-rerun", "Job/of-gone") // a kind that is not served confirms nothing

	defineHelmReleases(s)
	s.Create(helmReleaseWith("live", ""))
	sweepNow(s, "--jobs").Exits(0).Lists("removed", "finished", "Job/of-gone")
	s.Intact("Job/of-live", "Job/plain")
}
