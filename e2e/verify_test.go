package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

type verification struct {
	Namespace string
	Leftovers []struct{ Kind, Name, Reason, Cause, Cure string }
}

func verified(t *testing.T, result scene.Result) (v verification, reasons map[string]string) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &v))
	reasons = map[string]string{}
	for _, left := range v.Leftovers {
		reasons[left.Kind+"/"+left.Name] = left.Reason
		assert.NotEmpty(t, left.Cause)
		assert.NotEmpty(t, left.Cure)
	}
	return v, reasons
}

// verifiedIn waits until a running verify has made its namespace.
func verifiedIn(s *scene.Scene, command *scene.Command) *scene.Scene {
	var namespace string
	s.Until("verify's namespace", func() bool {
		_, rest, said := strings.Cut(command.Output(), " in namespace ")
		namespace, _, _ = strings.Cut(rest, "\n")
		return said && s.Find("Namespace/"+namespace) != nil
	})
	return s.In(namespace)
}

func TestVerifySaysTheSameOnAClusterAndOffline(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		role := "ClusterRole/" + s.Namespace
		chart := s.Files(map[string]string{
			"Chart.yaml":                   "{apiVersion: v2, name: sample, version: 1.0.0}",
			"charts/widgets/Chart.yaml":    "{apiVersion: v2, name: widgets, version: 1.0.0}",
			"charts/widgets/crds/crd.yaml": widgetDefinitionWith(s, ""),
			"templates/objects.yaml": workloadWith("Deployment", "web", "", "") + databaseUsing("login") +
				configMapWith("archive", "annotations: {"+keepAnnotation+"}") + secretWith("login", hookOn("pre-install")) +
				gadgetDefinition(s, "annotations: {"+keepAnnotation+"}") +
				clusterRoleWith(s.Namespace, hookOn("pre-upgrade")) + jobWith("migrate", "app", hookOn("post-install")) +
				configMapWith("farewell", hookOn("post-delete")) + configMapWith("tested", hookOn("test")) +
				configMapWith("tidy", hookOn("pre-install", deleteOnSuccess)) +
				strings.Replace(jobWith("expiring", "app", hookOn("pre-install")), "backoffLimit: 0", "ttlSecondsAfterFinished: 600", 1),
		})
		want := map[string]string{
			widgetCRD(s): "shared", gadgetCRD(s): "keep-policy", databaseClaim: "data", "ConfigMap/archive": "keep-policy", "Secret/login": "data",
			role: "hook", "Job/migrate": "hook", "ConfigMap/farewell": "hook",
		}
		_, offline := verified(t, s.WithEnv("KUBECONFIG=/dev/null").Tidy("verify", chart, "--offline", "-o=json").Exits(2))
		assert.Equal(t, want, offline)
		result, live := verified(t, s.Tidy("verify", chart, "-o=json").Exits(2))
		assert.Equal(t, want, live)
		s.Gone("Namespace/"+result.Namespace, role, widgetCRD(s), gadgetCRD(s))
	})
}

func TestVerifyUpgradesFromAnotherChartWithTheUsersValues(t *testing.T) {
	s := scene.New(t)
	old := s.NewChart(configMapWith("dropped", "annotations: {"+keepAnnotation+"}") + configMapWith("freed", "annotations: {"+keepAnnotation+"}"))
	chart := s.NewChart(configMapWith("freed", "") + configMapWith("'{{ .Values.first }}-{{ .Values.second }}'", hookOn("pre-upgrade")))
	for _, where := range []string{"--offline", "--offline=false"} {
		verify := []string{"verify", chart, where, "--from", old, "-f", "-", "--set", "second=b", "--allow=keep-policy"}
		s.WithStdin("first: a").Tidy(verify...).Exits(2).Says("ConfigMap/a-b (hook)", "hook-delete-policy", "Allowed: ConfigMap/dropped").Omits("freed")
		s.WithStdin("first: a").Tidy(append(verify, "--allow=hook")...).Exits(0).Says("leaves nothing")
		s.WithStdin("first: a").Tidy(append(verify, "--allow=ConfigMap/a-b")...).Exits(0).Says("leaves nothing")
		s.WithStdin("first: a").Tidy(append(verify, "--allow=Secret/a-b")...).Exits(2).Says("templates/")
	}
}

func TestVerifyNamesWhatWasMadeAtRunTime(t *testing.T) {
	s := scene.New(t)
	gated := document("v1", "Pod", "gate", hookOn("post-install", deleteOnSuccess), "spec: {restartPolicy: Never, containers: [{name: main, image: hang}]}")
	command := s.StartTidy("verify", s.NewChart(workloadWith("Deployment", "web", asBot+", "+mountingSecrets("tls"), "")+
		document("v1", "ServiceAccount", "bot", "", "")+gated), "-o=json")
	own := verifiedIn(s, command)
	s.Until("the hook", func() bool { return own.Find("Pod/gate") != nil })
	own.By("certgen").Create(secretWith("tls", "") + configMapWith("state", ""))
	own.Patch("Pod/gate", "{status: {phase: Succeeded}}", "status")

	result, reasons := verified(t, command.Wait().Exits(2))
	assert.Contains(t, reasons, "Secret/tls")
	assert.Equal(t, "unproven", reasons["ConfigMap/state"])
	assert.Len(t, reasons, 2)
	s.Gone("Namespace/" + result.Namespace)
}

func TestVerifyRefusesAChartThatWouldTouchWhatExists(t *testing.T) {
	s := scene.New(t)
	s.Create(configMapWith("precious", ""))
	mark := s.Mark()
	s.Tidy("verify", s.NewChart(configMapWith("precious", "namespace: "+s.Namespace+", "+hookOn("pre-install")))).Exits(1).Says("ConfigMap/precious", "nothing was installed")
	s.Tidy("verify", s.NewChart("{{ fail \"needs a password\" }}")).Exits(1).Says("needs a password")
	s.Tidy("verify", s.NewChart(""), "--allow=hooks").Exits(1).Says("choose from")
	s.Tidy("verify").Exits(1).Says("give one chart")
	assert.Empty(t, s.Writes(mark))
}

func TestVerifyCleansUpAfterAFailureOrAnInterruption(t *testing.T) {
	s := scene.New(t)
	role := clusterRoleWith(s.Namespace, hookOn("pre-install", keepAnnotation))
	for _, event := range []string{"post-install", "pre-delete"} {
		failed, _ := verified(t, s.Tidy("verify", s.NewChart(role+jobWith("broken", "fail", hookOn(event))), "-o=json").Exits(1))
		s.Gone("Namespace/"+failed.Namespace, "ClusterRole/"+s.Namespace)
	}

	command := s.StartTidy("verify", s.NewChart(role+jobWith("slow", "hang", hookOn("post-install"))))
	own := verifiedIn(s, command)
	s.Until("the hook", func() bool { return own.Find("Job/slow") != nil })
	command.Interrupt()
	s.AwaitGone("Namespace/"+own.Namespace, "ClusterRole/"+s.Namespace)
}

func TestVerifyFailsIfTheChartsPodsDoNotStart(t *testing.T) {
	s := scene.New(t)
	result := s.Tidy("verify", s.NewChart(workloadWith("Deployment", "web", "nodeName: dead", "")), "--timeout=10s").Exits(1)
	result.Says("Deployment/web did not become ready")
}

func TestVerifyTakesAChartWhoseUpgradeLooksUpItsPassword(t *testing.T) {
	s := scene.New(t)
	chart := s.NewChart(secretWith("login", "") +
		`{{ if and .Release.IsUpgrade (not (lookup "v1" "Secret" .Release.Namespace "login")) }}{{ fail "give the password" }}{{ end }}`)
	s.Tidy("verify", chart, "--offline").Exits(0)
	s.Tidy("verify", chart).Exits(0)
}

func TestVerifySparesWhatAChartRendersOnlyAfterALookup(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		s.Create(configMapWith("precious", ""))
		before := s.Contents()
		replacing := func(lookup, events string) string {
			return "{{ if " + lookup + " }}\n" + configMapWith("precious", "namespace: "+s.Namespace+", "+hookOn(events)) + "{{ end }}\n"
		}
		atInstall := replacing(`lookup "v1" "ConfigMap" "`+s.Namespace+`" "precious"`, "pre-install")
		atUpgrade := configMapWith("own", "") + replacing(`lookup "v1" "ConfigMap" .Release.Namespace "own"`, "pre-upgrade")

		s.Tidy("verify", s.NewChart(atInstall)).Exits(1).Says("ConfigMap/precious", "nothing was installed")
		s.Tidy("verify", s.NewChart(atUpgrade)).Exits(1).Says("ConfigMap/precious", "did not upgrade")
		s.Unchanged(before)
	})
}
