package e2e

import (
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

type releaseInfo struct {
	Status      string `json:"status"`
	Description string `json:"description"`
}

// helmStatus returns what plain Helm says of the release.
func helmStatus(t *testing.T, s *scene.Scene) releaseInfo {
	t.Helper()
	var release struct {
		Info releaseInfo `json:"info"`
	}
	require.NoError(t, json.Unmarshal([]byte(s.Helm("status", scene.Release, "-o", "json").Exits(0).Stdout), &release))
	return release.Info
}

func TestEveryFlagThatHelmUninstallListsIsKnown(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		help := s.Helm("uninstall", "--help").Exits(0).Stdout
		flags := regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`).FindAllStringSubmatch(help, -1)
		require.Greater(t, len(flags), 15, help)
		for _, flag := range flags {
			// Run directly, as Helm keeps most global flags to itself. A flag that needs a value swallows the first --help.
			s.Run(s.Binary(), "uninstall", flag[1], "--help", "--help").Omits("unknown flag")
		}
		s.Run(s.Binary(), "uninstall", "--no-such-flag", "--help", "--help").Exits(1).Says("unknown flag")
	}, scene.NoCluster)
}

func TestHelmsAliasesAndWaitFlagsUninstall(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		for _, command := range [][]string{{"del", "--wait"}, {"delete", "--wait=false"}, {"un", "--wait=watcher"}} {
			s.Install("adopted-object")
			s.Tidy(append(command, scene.Release)...).Exits(0)
			s.HoldsOnly()
		}
	})
}

func TestHelmsGlobalFlagsWorkWhereverTheyStand(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		kubeconfig := s.Kubeconfig(s.Account)
		lost := s.In("default").WithEnv("KUBECONFIG=" + s.Files(nil) + "/absent")
		for _, command := range [][]string{
			{"tidy", "uninstall", "shop", "-n", s.Namespace, "--kubeconfig", kubeconfig, "--kube-context", "lab"},
			{"--namespace", s.Namespace, "--kubeconfig", kubeconfig, "tidy", "uninstall", "shop"},
			{"tidy", "--qps=50", "--burst-limit=80", "--debug=true", "uninstall", "-n" + s.Namespace, "shop", "--kubeconfig=" + kubeconfig},
		} {
			s.Install("adopted-object")
			lost.Helm(command...).Exits(0)
			s.HoldsOnly()
		}
	})
}

func TestTheBinaryWorksWithoutHelm(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Install("orphaned-pods")
	s.Settle(2)
	s.In("default").WithEnv("PATH=").Run(s.Binary(), "uninstall", scene.Release, "-n", s.Namespace).Exits(0)
	s.HoldsOnly()
}

func TestKeepHistoryLeavesARecordThatHelmCanRollBack(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		s.Install("orphaned-pods")
		s.Settle(2)
		s.Uninstall("--keep-history", "--description=moved to the new cluster").Exits(0)
		s.HoldsOnly(scene.Record)
		assert.Equal(t, releaseInfo{Status: "uninstalled", Description: "moved to the new cluster"}, helmStatus(t, s))

		s.Helm("rollback", scene.Release, "1").Exits(0)
		s.Settle(2)
		s.Uninstall().Exits(0)
		s.HoldsOnly()
	}, scene.CollectorOff)
}

func TestDeleteHooksRunUnlessNoHooks(t *testing.T) {
	s := scene.New(t)
	jobsCreated := func(flags ...string) (count int) {
		s.Install("delete-hook-left-behind")
		mark := s.Mark()
		s.Uninstall(flags...).Exits(0)
		s.HoldsOnly()
		for _, request := range s.Writes(mark) {
			if request.Verb == "create" && request.Object.Resource == "jobs" {
				count++
			}
		}
		return count
	}
	assert.Equal(t, 1, jobsCreated())
	assert.Equal(t, 0, jobsCreated("--no-hooks"))
}

func TestCascadeOrphanKeepsTheDependents(t *testing.T) {
	s := scene.New(t)
	s.Install("orphaned-pods", s.PostRenderer()...)
	dependents := s.Settle(2)
	delete(dependents, "Deployment/web")
	delete(dependents, scene.Record)

	s.Uninstall("--cascade=orphan").Exits(0).Lists("kept", "", dependents.Refs("ReplicaSet/")...)
	s.HoldsOnly(dependents.Refs()...)
	s.Unchanged(dependents)
}

func TestCascadeOrphanDoesNotCoverAHookThatIsReplaced(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(jobWith("replaced", "app", hookOn("post-install,post-delete", deleteOnFailure)) + jobWith("setup", "app", hookOn("post-install")) +
		configMapWith("state", hookOn("post-install,pre-delete"))))
	s.Create(configMapWith("notes", ""), s.Get("ConfigMap/state"))
	before := s.Settle(2)
	taken, orphaned := append(before.Refs("Pod/replaced-"), "ConfigMap/notes"), before.Refs("Pod/setup-")

	s.Uninstall("--cascade=orphan", "--dry-run").Exits(0).Lists("planned", "descendant", taken...).Lists("kept", "live-owner", orphaned...)
	s.Uninstall("--cascade=orphan").Exits(0).Lists("removed", "descendant", taken...)
	s.Gone(taken...)
	s.Intact(orphaned...)
}

func TestAMissingReleaseIsAnErrorUnlessIgnored(t *testing.T) {
	s := scene.New(t)
	missing := s.Uninstall().Exits(1).Report()
	assert.Contains(t, missing.Error, "not found")
	assert.Contains(t, missing.Error, scene.Release)
	assert.False(t, missing.Clean)

	ignored := s.Uninstall("--ignore-not-found").Exits(0).Report()
	assert.Empty(t, ignored.Objects)
	assert.Empty(t, ignored.Error)
}

func TestSeveralReleasesGoInOneCallWithOneReport(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.InstallAs("bystander", "shop")
	bystander := s.Settle(3)
	s.Install("shop")
	s.InstallAs("blog", "shop")
	s.Settle(9)

	result := s.Uninstall("blog", "absent", "--ignore-not-found", "--delete-data").Exits(0)
	assert.Equal(t, "shop", result.Entry("Pod/shop-db-0").Release)
	assert.Equal(t, "blog", result.Entry("Pod/blog-db-0").Release)
	s.HoldsOnly(bystander.Refs()...)
	s.Unchanged(bystander)
}

func TestDryRunWritesNothingAndPlansWhatTheRealRunRemoves(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		s.Install("shop")
		before, mark := s.Settle(3), s.Mark()

		plan := s.Uninstall("--dry-run").Exits(0).
			Lists("planned", "manifest", "Deployment/shop-web").
			Lists("planned", "descendant", before.Refs("Pod/")...).
			Lists("kept", "data", shopClaim).Report()
		require.NotEmpty(t, s.Requests(mark), "the audit log missed the run")
		assert.Empty(t, s.Writes(mark))
		s.Unchanged(before)

		assert.Equal(t, plan.Refs("planned"), s.Uninstall().Exits(0).Report().Refs("removed"))
	}, scene.CollectorOff)
}

func TestDryRunRunsNoHooks(t *testing.T) {
	s := scene.New(t)
	s.Install("delete-hook-left-behind")
	mark := s.Mark()
	s.Uninstall("--dry-run").Exits(0).Lists("planned", "manifest", "ConfigMap/shop-settings")
	assert.Empty(t, s.Writes(mark))
	assert.Equal(t, "deployed", helmStatus(t, s).Status)
}

func TestBadArgumentsAreNamedBeforeAnyChange(t *testing.T) {
	s := scene.New(t)
	s.Install("adopted-object")
	mark := s.Mark()
	for named, flags := range map[string][]string{
		"sideways":       {"--cascade=sideways"},
		"soon":           {"--timeout=soon"},
		"gc-wait":        {"--gc-wait=-1s"},
		"xml":            {"--output=xml"},
		"--no-such-flag": {"--no-such-flag"},
		"Not_A_Name":     {"Not_A_Name"},
	} {
		s.Tidy(slices.Concat([]string{"uninstall", scene.Release}, flags)...).Exits(1).Says(named)
	}
	s.Tidy("uninstall").Exits(1).Says("release")
	assert.Empty(t, s.Writes(mark))
}
