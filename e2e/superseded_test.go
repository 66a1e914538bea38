package e2e

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// installTwice leaves the release with a superseded revision and a deployed one.
func installTwice(s *scene.Scene, release, documents string) {
	chart := s.NewChart(documents)
	s.InstallAs(release, chart)
	s.Helm("upgrade", release, chart).Exits(0)
}

func TestAReleaseWhoseLatestRecordIsSupersededIsInstalled(t *testing.T) {
	s := scene.New(t)
	shared := configMapWith("shared", hookOn("pre-install"))
	installTwice(s, scene.Release, configMapWith("settings", "")+shared)
	// A revision that is superseded in the usual way claims nothing.
	s.InstallAs("wiki", s.NewChart(configMapWith("given-up", hookOn("pre-install"))))
	s.Helm("upgrade", "wiki", s.NewChart(configMapWith("pages", ""))).Exits(0)
	s.InstallAs("blog", s.NewChart(shared+configMapWith("given-up", hookOn("pre-install"))))
	s.Delete(recordOf(scene.Release, 2), metav1.DeletePropagationBackground)

	s.Tidy("sweep", scene.Release, "--delete-abandoned").Exits(1).Says("still installed")
	s.Tidy("scan").Omits("abandoned")
	s.Tidy("uninstall", "blog", "-o=json").Exits(0).Lists("kept", "other-release", "ConfigMap/shared").Lists("removed", "hook", "ConfigMap/given-up")
	s.Intact("ConfigMap/settings", "ConfigMap/shared")

	s.Uninstall("wiki").Exits(0)
	s.HoldsOnly()
}

func TestTheWatcherCountsAReleaseWhoseLatestRecordIsSuperseded(t *testing.T) {
	s := scene.New(t)
	hookOf := func(release string) string { return configMapWith(release+"-hook", hookOn("pre-install")) }
	installTwice(s, "before", hooked("before"))
	s.Delete(recordOf("before", 2), metav1.DeletePropagationBackground)
	w := startWatcher(t, s)
	installTwice(s, "during", hooked("during"))
	w.awaitFollowed(s, recordOf("during", 2))
	s.Delete(recordOf("during", 2), metav1.DeletePropagationBackground)

	w.install("blog", hooked("blog")+hookOf("before")+hookOf("during"))
	s.Helm("uninstall", "blog").Exits(0)
	w.awaitReport("blog")
	s.Gone("ConfigMap/blog-hook")
	s.Intact("ConfigMap/before-hook", "ConfigMap/during-hook")

	s.Helm("uninstall", "before").Exits(0)
	s.AwaitGone("ConfigMap/before-hook")
	// No event tells of a superseded record's end.
	s.Delete("ConfigMap/during-settings", metav1.DeletePropagationBackground)
	s.Delete(recordOf("during", 1), metav1.DeletePropagationBackground)
	s.AwaitGone("ConfigMap/during-hook")
}
