package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

var timestampPattern = regexp.MustCompile(`20\d\d-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)`)

// ageRecord moves every time in the release's first record into the past.
func ageRecord(t *testing.T, s *scene.Scene, by time.Duration) {
	t.Helper()
	raw, err := json.Marshal(storedRelease(t, recordSecret(t, s, "v1")))
	require.NoError(t, err)
	aged := timestampPattern.ReplaceAllFunc(raw, func(text []byte) []byte {
		stamp, err := time.Parse(time.RFC3339Nano, string(text))
		require.NoError(t, err)
		return stamp.Add(-by).AppendFormat(nil, time.RFC3339Nano)
	})
	if bytes.Contains(aged, []byte("helm tidy: unfinished")) {
		aged = withDeletesBegunNow(aged)
	}
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	_, err = compressor.Write(aged)
	require.NoError(t, errors.Join(err, compressor.Close()))
	overwriteRecord(s, "v1", base64.StdEncoding.EncodeToString(packed.Bytes()))
}

func preDeleteJob(name, image string) string { return jobWith(name, image, hookOn("pre-delete")) }

func finishPodsOf(s *scene.Scene, job string) {
	s.Until("a running pod of "+job, func() bool {
		for _, pod := range s.List("Pod") {
			if len(pod.GetOwnerReferences()) > 0 && pod.GetOwnerReferences()[0].Name == job && textAt(pod, "status", "phase") == "Running" {
				s.Patch(scene.Ref(pod), "{status: {phase: Succeeded}}", "status")
				return true
			}
		}
		return false
	})
}

func awaitOutput(s *scene.Scene, command *scene.Command, phrase string) {
	s.Until("the command to say "+phrase, func() bool { return strings.Contains(command.Output(), phrase) || command.Exited() })
}

func TestAPreDeleteHookCountsForAnHourOrOnceTheDeletesHaveBegun(t *testing.T) {
	t.Parallel()
	tidyCutAt := func(moment faultproxy.Moment, method, path string) func(*scene.Scene) {
		return func(s *scene.Scene) {
			tidy, _ := s.UninstallFrozenAt(moment, method, path)
			tidy.Kill()
		}
	}
	plainHelmCutAt := func(moment faultproxy.Moment, flags ...string) func(*scene.Scene) {
		return func(s *scene.Scene) {
			gate := faultproxy.NewGate(moment, func(r *faultproxy.Request) bool { return r.Is(http.MethodDelete, "/configmaps/settings") })
			helm := s.Through(gate.Rule).Start(s.HelmBinary.Path, append([]string{"uninstall", scene.Release}, flags...)...)
			s.Until("Helm to reach its deletes", func() bool { return gate.Reached() != "" })
			helm.Kill()
		}
	}
	for name, tc := range map[string]struct {
		earlier func(*scene.Scene)
		age     time.Duration
		again   []string
	}{
		"recent, nothing deleted":           {tidyCutAt(faultproxy.Before, http.MethodDelete, "/configmaps/settings"), 50 * time.Minute, nil},
		"old, nothing deleted":              {tidyCutAt(faultproxy.Before, http.MethodDelete, "/configmaps/settings"), 70 * time.Minute, []string{"backup"}},
		"old, deletes begun":                {tidyCutAt(faultproxy.After, http.MethodDelete, "/configmaps/settings"), 70 * time.Minute, nil},
		"old, Helm deleted nothing":         {plainHelmCutAt(faultproxy.Before), 70 * time.Minute, []string{"backup"}},
		"old, Helm began to delete":         {plainHelmCutAt(faultproxy.After), 70 * time.Minute, nil},
		"skipped, and Helm began to delete": {plainHelmCutAt(faultproxy.After, "--no-hooks"), 0, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			s.Install(s.NewChart(configMapWith("settings", "") + secretWith("login", "") + preDeleteJob("backup", "app")))
			tc.earlier(s)
			ageRecord(t, s, tc.age)
			mark := s.Mark()
			s.Uninstall().Exits(0)
			assert.Equal(t, tc.again, jobsStarted(s, mark))
			s.HoldsOnly()
		})
	}
}

func TestAPreDeleteHookThatFailedUnderPlainHelmRunsAgain(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		s.Install(s.NewChart(configMapWith("settings", "") + configMapWith("lost", "") + preDeleteJob("backup", "app") + preDeleteJob("drain", "fail")))
		s.Delete("ConfigMap/lost", metav1.DeletePropagationBackground)
		s.Helm("uninstall", scene.Release).Exits(1)

		mark := s.Mark()
		s.Uninstall().Exits(1).Says("drain")
		assert.Equal(t, []string{"drain"}, jobsStarted(s, mark))

		ageRecord(t, s, 2*time.Hour)
		mark = s.Mark()
		s.Uninstall().Exits(1).Says("drain")
		assert.Equal(t, []string{"backup", "drain"}, jobsStarted(s, mark))
		s.Intact("ConfigMap/settings")
	})
}

func TestAnInstallHooksRunIsNoPreDeleteHooksRun(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(configMapWith("settings", "") + jobWith("backup", "app", hookOn("post-install,pre-delete"))))
	mark := s.Mark()
	s.Uninstall().Exits(0)
	assert.Equal(t, []string{"backup"}, jobsStarted(s, mark))
}

func TestAHookThatIsStillRunningAfterAKillIsAwaited(t *testing.T) {
	t.Parallel()
	for name, hook := range map[string]string{
		"pre-delete":   preDeleteJob("backup", "hang"),
		"post-delete":  jobWith("backup", "hang", hookOn("post-delete")),
		"generateName": jobWith(`""`, "hang", "generateName: backup-, "+hookOn("pre-delete", deleteOnFailure)),
	} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			s.Install(s.NewChart(configMapWith("settings", "") + hook))
			tidy, _ := s.UninstallFrozenAt(faultproxy.After, http.MethodPost, "/jobs")
			tidy.Kill()
			job, mark := s.List("Job")[0].GetName(), s.Mark()

			tidy = startUninstall(s)
			awaitOutput(s, tidy, "hook Job/"+job)
			finishPodsOf(s, job)
			tidy.Wait().Exits(0)
			assert.Zero(t, creations(s, mark, "jobs"))
			s.HoldsOnly()
		})
	}
}

func TestARetryStillRemovesTheInstallsRunOfAHookWithAGeneratedName(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(configMapWith("settings", "") + jobWith(`""`, "app", "generateName: check-, "+hookOn("pre-install,pre-delete", deleteOnFailure))))
	ofInstall := scene.Ref(s.List("Job")[0])
	for range 3 { // so that the two runs' times do not overlap
		awaitNextSecond()
	}
	tidy, _ := s.UninstallFrozenAt(faultproxy.Before, http.MethodDelete, "/configmaps/settings")
	tidy.Kill()

	s.Uninstall().Exits(0).Lists("removed", "hook", ofInstall)
	s.HoldsOnly()
}

func TestAReplacedHooksPodsEndBeforeTheNewOnesStart(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Install(s.NewChart(configMapWith("settings", "") + preDeleteJob("backup", "hang")))
	stranger := scene.Ref(s.Create(podNamed("backup-debug", "job-name: backup")))
	tidy, _ := s.UninstallFrozenAt(faultproxy.After, http.MethodPost, "/jobs")
	tidy.Kill()
	old := s.Settle(2).Refs("Pod/backup-")
	old = slices.DeleteFunc(old, func(ref string) bool { return ref == stranger })
	s.Patch(old[0], "{metadata: {finalizers: [example.com/flush]}}")
	s.Delete("Job/backup", metav1.DeletePropagationBackground)

	tidy = startUninstall(s)
	awaitOutput(s, tidy, old[0]+" to end")
	s.Gone("Job/backup")
	s.Patch(old[0], noFinalizers)
	s.Until("the new Job", func() bool { return s.Find("Job/backup") != nil })
	finishPodsOf(s, "backup")
	tidy.Wait().Exits(0)
	s.HoldsOnly(stranger)
}

func TestTheErrorOfADeleteHookQuotesNoneOfItsContent(t *testing.T) {
	t.Parallel()
	const password = "correct-horse"
	for name, tc := range map[string]struct{ hook, says string }{
		"invalid":     {secretWith("login", "labels: {note: '"+password+" battery'}, "+hookOn("pre-delete")), "metadata.labels"},
		"undecodable": {document("v1", "Service", "login", hookOn("pre-delete"), "spec: {ports: [{port: 98765432109}]}"), "ports"},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			s.Install(s.NewChart(configMapWith("settings", "") + tc.hook))
			s.Uninstall().Exits(1).Says("/login", tc.says).Omits(password, "98765432109")
			s.Intact("ConfigMap/settings")
		})
	}
}
