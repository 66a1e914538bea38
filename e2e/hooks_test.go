package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// jobsStarted returns the Jobs that the scene's commands have created in its namespace, once for each time.
func jobsStarted(s *scene.Scene, since lab.AuditMark) []string {
	var names []string
	for _, r := range s.Writes(since) {
		if r.Verb == "create" && r.Object.Resource == "jobs" && r.Object.Namespace == s.Namespace && r.Response.Code == http.StatusCreated {
			names = append(names, r.Object.Name)
		}
	}
	return names
}

func TestHooksOfEveryEventGo(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		live := func(s *scene.Scene) (role string) {
			s.Install("hooks-left-behind")
			s.Helm("upgrade", scene.Release, s.Chart("hooks-left-behind")).Exits(0)
			s.Helm("rollback", scene.Release, "1").Exits(0)
			s.Helm("test", scene.Release).Exits(0)
			return "ClusterRole/" + s.Namespace + "-shop-hook"
		}
		hooks := []string{"Pod/shop-test", "Job/shop-migrate"}
		for _, event := range []string{"install", "upgrade", "rollback", "delete"} {
			hooks = append(hooks, "ServiceAccount/shop-pre-"+event, "ServiceAccount/shop-post-"+event)
		}
		plain := s.Neighbour()
		theirRole := live(plain)
		plain.Helm("uninstall", scene.Release).Exits(0)

		role := live(s)
		s.Uninstall().Exits(0).Lists("removed", "hook", hooks...).Lists("removed", "hook", role)
		s.HoldsOnly()
		s.Gone(role)
		plain.Intact(append(hooks, theirRole)...)
	})
}

func TestAHooksNameIsNoProof(t *testing.T) {
	s := scene.New(t)
	s.Install("hooks-left-behind")
	neverRun := scene.Ref(s.Create("{apiVersion: v1, kind: ServiceAccount, metadata: {name: shop-pre-upgrade, annotations: {helm.sh/hook: pre-upgrade}}}"))
	notAHook := scene.Ref(s.Patch("ServiceAccount/shop-pre-install", "{metadata: {annotations: null}}"))
	s.Uninstall().Exits(0).Lists("removed", "hook", "ServiceAccount/shop-post-install")
	s.HoldsOnly(neverRun, notAHook)
}

func TestInstallHooksGoThoughTheirRevisionWasPruned(t *testing.T) {
	s := scene.New(t)
	stranger := lookAlike(s)
	s.Install("hooks-left-behind")
	for range 2 {
		s.Helm("upgrade", scene.Release, s.Chart("hooks-left-behind"), "--history-max=1").Exits(0)
	}
	s.Gone(scene.Record)
	s.Uninstall().Exits(0).Lists("removed", "hook", "ServiceAccount/shop-pre-install", "Job/shop-migrate")
	s.HoldsOnly(stranger)
}

func TestAFinishedHookPodLetsGoOfTheClaimItPins(t *testing.T) {
	s := scene.New(t)
	const claim = "PersistentVolumeClaim/shop-cache"
	plain := s.Neighbour()
	plain.Install("hook-pod-pins-claim")
	plain.Helm("uninstall", scene.Release).Exits(0)

	s.Install("hook-pod-pins-claim")
	s.Uninstall().Exits(0).Lists("removed", "manifest", claim).Lists("removed", "hook", "Job/shop-fill")
	s.HoldsOnly()
	assert.NotNil(t, plain.Get(claim).GetDeletionTimestamp(), "plain Helm should leave the claim Terminating")
	plain.Intact("Job/shop-fill")
}

func TestASharedHookGoesWithTheLastReleaseThatListsIt(t *testing.T) {
	s := scene.New(t)
	role, sharing := "ClusterRole/"+s.Namespace, "--set=role="+s.Namespace
	elsewhere := s.Neighbour()
	elsewhere.Install("shared-hook", sharing)
	s.InstallAs("blog", "shared-hook", sharing)
	s.Install("shared-hook", sharing)

	s.Uninstall().Exits(0).Lists("kept", "other-release", "ServiceAccount/hook-runner", role)
	s.Intact("ServiceAccount/hook-runner", role)
	s.Tidy("uninstall", "blog", "-o=json").Exits(0).Lists("kept", "other-release", role)
	s.HoldsOnly()
	elsewhere.Intact("ServiceAccount/hook-runner", role)
	elsewhere.Uninstall().Exits(0).Lists("removed", "hook", role)
	s.Gone(role)
}

func TestADeleteHookMayNotReplaceAnotherReleasesObject(t *testing.T) {
	s := scene.New(t)
	s.InstallAs("owner", s.NewChart("{apiVersion: v1, kind: ServiceAccount, metadata: {name: hook-runner}}"))
	theirs := s.Contents()
	s.Install("shared-hook", "--set=event=post-delete,role="+s.Namespace)
	mark := s.Mark()
	refusal := s.Uninstall().Exits(1).Says("hook-runner", "owner").Report().Error
	assert.Empty(t, s.Writes(mark))

	s.Paste(commandIn(t, refusal)).Exits(0)
	s.HoldsOnly(theirs.Refs()...)
	s.Unchanged(theirs)
}

func TestAFailedPostDeleteHookIsRetriedOrSkipped(t *testing.T) {
	s := scene.New(t)
	stranger := lookAlike(s)
	s.Install("stuck-status", "--set=event=post-delete,image=fail")
	mark := s.Mark()
	s.Uninstall().Exits(1).Says("shop-step").Lists("removed", "manifest", "ConfigMap/shop-first")
	s.Intact(scene.Record, "Job/shop-step")
	failure := s.Uninstall().Exits(1).Report().Error
	s.Paste(commandIn(t, failure)).Exits(0)
	assert.Equal(t, []string{"shop-step", "shop-step"}, jobsStarted(s, mark))
	s.HoldsOnly(stranger)
}

func TestAFinishedHookDoesNotRunAgainAfterAKill(t *testing.T) {
	for name, cut := range map[string]struct{ method, path string }{
		"unobserved":          {http.MethodPost, "/jobs"},
		"removed by a policy": {http.MethodDelete, "/jobs/shop-backup"},
		"removed at the end":  {http.MethodDelete, "/jobs/shop-deregister"},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			defineWidgetsForNow(t, s)
			site := newSite(s)
			tidy, _ := site.UninstallFrozenAt(faultproxy.After, cut.method, cut.path, siteFlags...)
			tidy.Kill()
			site.rerun(t)
		})
	}
}
