package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

const (
	leftByLabel    = "helm-tidy/left-by"
	leftAnnotation = "helm-tidy/left"
)

var databaseData = []string{databaseClaim, "Secret/login"}

// installDatabase installs a release of which an uninstall keeps databaseData.
func installDatabase(s *scene.Scene) {
	s.Install(s.NewChart(databaseUsing("login") + secretWith("login", "")))
	bind(s, databaseClaim)
}

func leftBy(s *scene.Scene, ref string) string { return s.Get(ref).GetLabels()[leftByLabel] }

func setMark(t *testing.T, s *scene.Scene, ref, annotation string) {
	patch, err := json.Marshal(map[string]metav1.ObjectMeta{
		"metadata": {Labels: map[string]string{leftByLabel: scene.Release}, Annotations: map[string]string{leftAnnotation: annotation}},
	})
	require.NoError(t, err)
	s.Patch(ref, string(patch))
}

func TestWhatWasKeptGoesLaterByItsMarkAndANamesakesStays(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		namesake := s.Neighbour()
		installDatabase(s)
		installDatabase(namesake)
		namesake.Uninstall().Exits(0)

		hint := s.Uninstall().Exits(0).Lists("kept", "data", databaseData...).Entry(databaseClaim).Hint
		assert.Equal(t, scene.Release, leftBy(s, databaseClaim))
		assert.Contains(t, hint, "helm tidy uninstall shop -n "+s.Namespace+" --delete-data")

		s.Uninstall().Exits(1).Says("not found", "--delete-")
		s.Tidy("sweep", "--min-age=0s").Exits(0)
		s.HoldsOnly(databaseData...)

		s.Paste(hint).Exits(0)
		s.HoldsOnly()
		namesake.HoldsOnly(databaseData...)
	})
}

func TestAMarkProvesNothingWhileItsReleaseIsInstalledAgain(t *testing.T) {
	s := scene.New(t)
	installDatabase(s)
	s.Uninstall().Exits(0)
	s.Install(s.NewChart(configMapWith("settings", "")))

	s.Tidy("sweep", scene.Release, "--delete-data", "--min-age=0s")
	s.Intact(databaseData...)
	assert.Empty(t, s.Tidy("scan", "-o", "json").Report().Entries(databaseClaim))
}

func TestNoHintOffersAMarkedObjectThatAStrangerUses(t *testing.T) {
	s := scene.New(t)
	installDatabase(s)
	s.Uninstall("--keep-history").Exits(0).Lists("kept", "data", databaseData...)
	s.Create(workloadWith("Deployment", "reports", mountingSecrets("login"), ""))

	login := s.Uninstall("--delete-data").Exits(0).Lists("removed", "", databaseClaim).Lists("kept", "in-use", "Secret/login").Entry("Secret/login")
	assert.Empty(t, login.Hint)
	assert.NotContains(t, login.Detail, "removes it")
	s.Intact("Secret/login")
}

func TestAMarkThatIsNotSoundProvesNothingAndIsReported(t *testing.T) {
	s := scene.New(t)
	installDatabase(s)
	s.Uninstall().Exits(0)
	original := s.Get(databaseClaim)
	mark := original.GetAnnotations()[leftAnnotation]
	causes := map[string]string{"copied": "was copied", "malformed": "is malformed", "newer": "has version 2"}
	for name := range causes {
		claim := s.Create(claimWith(name, ""))
		own := strings.Replace(mark, string(original.GetUID()), string(claim.GetUID()), 1)
		setMark(t, s, scene.Ref(claim), map[string]string{
			"copied": mark, "malformed": own[:len(own)-1], "newer": strings.Replace(own, `"version":1`, `"version":2`, 1),
		}[name])
	}

	result := s.Uninstall("--delete-all").Exits(0).Lists("removed", "", databaseData...)
	for name, cause := range causes {
		claim := "PersistentVolumeClaim/" + name
		s.Intact(claim)
		assert.Contains(t, result.Lists("kept", "unproven", claim).Entry(claim).Detail, cause)
	}
}

func TestWhereTheMarkFailsTheHintIsAKubectlCommand(t *testing.T) {
	s := scene.New(t)
	installDatabase(s)
	hint := s.Through(func(r *faultproxy.Request) faultproxy.Fault {
		if r.Is(http.MethodPatch, "/data-db-0") {
			return faultproxy.Forbid
		}
		return faultproxy.None
	}).Uninstall().Exits(0).Entry(databaseClaim).Hint
	assert.Empty(t, leftBy(s, databaseClaim))
	assert.Contains(t, hint, "kubectl delete")
}

func TestTheChartsWatcherMarksWhatItKeepsAndCountsIt(t *testing.T) {
	s := scene.New(t)
	w := deployWatcher(t, s, "--set=watcher.enabled=true")
	w.install(scene.Release, databaseUsing("none"))
	bind(s, databaseClaim)

	s.Helm("uninstall", scene.Release).Exits(0)
	w.awaitReport(scene.Release)
	assert.Equal(t, scene.Release, leftBy(s, databaseClaim))
	s.Until("the gauges", func() bool {
		metrics := fetch(t, w.metrics, "/metrics")
		return strings.Contains(metrics, "\nhelm_tidy_left_objects 1\n") && strings.Contains(metrics, "\nhelm_tidy_left_bytes 8.589934592e+09\n")
	})

	s.Uninstall("--delete-data").Exits(0).Lists("removed", "claim", databaseClaim)
}
