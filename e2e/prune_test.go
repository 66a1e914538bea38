package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func prune(s *scene.Scene, flags ...string) scene.Result {
	return s.Tidy(append([]string{"prune", scene.Release, "-o", "json"}, flags...)...)
}

// failToUpgrade leaves the objects created, and the revision before it deployed.
func failToUpgrade(s *scene.Scene, documents string) {
	refused := document("v1", "Service", "refused", "", "spec: {ports: [{port: 0}]}")
	s.Helm("upgrade", scene.Release, s.NewChart(documents+refused)).Exits(1)
}

// installWithShed leaves ConfigMap/shed, which only the failed second of three revisions lists.
func installWithShed(s *scene.Scene) {
	s.Install(s.NewChart(configMapWith("settings", "")))
	failToUpgrade(s, configMapWith("settings", "")+configMapWith("shed", ""))
	s.Helm("upgrade", scene.Release, s.NewChart(configMapWith("settings", ""))).Exits(0)
	s.Intact("ConfigMap/shed")
}

func TestAPruneTakesWhatWasShedAndNothingOfARevisionThatMayRun(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		installWithShed(s)
		failToUpgrade(s, configMapWith("newest", "")) // the latest revision lacks settings, which the deployed one has
		assert.Contains(t, s.Tidy("scan", "-o", "json").Entry("ConfigMap/shed").Hint, "helm tidy prune shop")
		mark := s.Mark()

		prune(s, "--dry-run").Exits(0).Lists("planned", "manifest", "ConfigMap/shed")
		assert.Empty(t, s.Writes(mark))
		assert.Equal(t, []string{"ConfigMap/shed"}, prune(s).Exits(0).Report().Refs("removed"))
		assert.Len(t, s.Writes(mark), 1, "it writes no record")
		s.Intact("ConfigMap/settings", "ConfigMap/newest")
	})
}

func TestAPruneTakesTheClaimsOfAScaledDownSetOnlyIfAsked(t *testing.T) {
	s := scene.New(t)
	withReplicas := func(count string) string {
		return s.NewChart(strings.Replace(labelledDatabase, "  serviceName:", "  replicas: "+count+"\n  serviceName:", 1))
	}
	const used, spare = "PersistentVolumeClaim/data-shop-0", "PersistentVolumeClaim/data-shop-1"
	s.Install(withReplicas("2"))
	bind(s, used)
	bind(s, spare)
	s.Helm("upgrade", scene.Release, withReplicas("1")).Exits(0)
	s.AwaitGone("Pod/shop-1")

	hint := prune(s).Exits(0).Lists("kept", "data", spare).Entry(spare).Hint
	s.Intact(spare)
	s.Paste(hint).Exits(0)
	s.Gone(spare)

	s.Helm("upgrade", scene.Release, withReplicas("0")).Exits(0)
	s.AwaitGone("Pod/shop-0")
	prune(s, "--delete-data").Exits(0)
	s.Intact(used)
}

func TestAPruneStopsWhenANewRevisionAppears(t *testing.T) {
	s := scene.New(t)
	installWithShed(s)
	gate := faultproxy.NewGate(faultproxy.Before, func(r *faultproxy.Request) bool { return r.Is(http.MethodGet, s.Namespace+"/configmaps") })
	running := s.Through(gate.Rule).StartTidy("prune", scene.Release)
	s.Until("the prune to list", func() bool { return gate.Reached() != "" })
	s.Helm("upgrade", scene.Release, s.NewChart(configMapWith("shed", ""))).Exits(0)
	gate.Open()

	running.Wait().Exits(1)
	s.Intact("ConfigMap/shed")
}

func TestAPruneRefusesAReleaseThatIsNotAtRest(t *testing.T) {
	s := scene.New(t)
	installWithShed(s)
	waiting := s.Start(s.HelmBinary.Path, "upgrade", scene.Release, s.NewChart(jobWith("wait", "hang", hookOn("pre-upgrade"))))
	s.Until("the pending revision", func() bool { return s.Find("Job/wait") != nil })
	waiting.Kill()

	prune(s).Exits(1).Says("pending-upgrade")
	s.Intact("ConfigMap/shed")
}
