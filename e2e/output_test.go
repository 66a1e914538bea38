package e2e

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

var (
	colourCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	// redraw is a carriage return that is not part of a line's end, or a code that erases or moves up.
	redraw = regexp.MustCompile(`\r[^\n]|\x1b\[[0-9]*[AFJK]`)
)

func TestJSONAndYAMLHoldTheSameReport(t *testing.T) {
	s := scene.New(t)
	s.Install("shop")
	before := s.Settle(3)
	asJSON := s.Uninstall("--dry-run").Exits(0)
	asYAML := s.Uninstall("--dry-run", "-o", "yaml").Exits(0)

	var fromYAML scene.Report
	require.NoError(t, yaml.Unmarshal([]byte(asYAML.Stdout), &fromYAML))
	assert.Contains(t, asYAML.Stdout, "kind: Report\n")
	assert.Equal(t, asJSON.Report().Objects, fromYAML.Objects)

	entry := asJSON.Entry("Deployment/shop-web")
	entry.Detail, entry.By = "", ""
	assert.Equal(t, scene.Entry{
		APIVersion: "apps/v1", Kind: "Deployment", Namespace: s.Namespace, Name: "shop-web",
		UID: before["Deployment/shop-web"].UID, Release: "shop", Outcome: "planned", Reason: "manifest",
	}, entry)
}

func TestTheSummaryGroupsPodsAndVerboseNamesEach(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	install := func() (pods []string) {
		s.Install("shop", "--set=web.replicas=12")
		for _, ref := range s.Settle(13).Refs("Pod/shop-web-") {
			pods = append(pods, path.Base(ref))
		}
		return pods
	}
	pods := install()
	summary := s.Tidy("uninstall", scene.Release).Exits(0).Says(`"shop"`, "Deployment/shop-web", "12 pods", shopClaim, "--delete-data")
	for _, pod := range pods {
		assert.NotContains(t, summary.Stdout, pod)
	}
	assert.Less(t, strings.Count(summary.Stdout, "\n"), 20, summary)

	pods = install()
	s.Tidy("uninstall", scene.Release, "-v").Exits(0).Says(pods...)
}

func TestAPipelineGetsPlainLines(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		s.Install("shop", "--set=web.node=slow")
		s.Settle(3)
		result := s.Tidy("uninstall", scene.Release).Exits(0).Omits("\x1b", "\r")
		assert.Regexp(t, "(?i)waiting", result.Stderr, "progress belongs on stderr")
		assert.NotRegexp(t, "(?i)waiting", result.Stdout)
		assert.Contains(t, result.Stdout, "removed")
	})
}

func TestATerminalGetsColourAndLiveProgressThatSaysWhatIsAwaited(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		s.Install("shop", "--set=web.node=slow")
		s.Settle(3)
		screen := s.TidyOnTerminal("uninstall", scene.Release).Exits(0).Stdout
		assert.Regexp(t, redraw, screen)
		assert.Regexp(t, colourCode, screen)
		assert.Regexp(t, `(?i)waiting[^\r\n]*pod`, screen)
	})
}

func TestNoColorTurnsColourOffOnATerminal(t *testing.T) {
	s := scene.New(t)
	s.Install("adopted-object")
	screen := s.WithEnv("NO_COLOR=1").TidyOnTerminal("uninstall", scene.Release).Exits(0).Says("removed").Stdout
	assert.NotRegexp(t, colourCode, screen)
}

func TestASecretsValueIsInNoOutput(t *testing.T) {
	s := scene.New(t)
	s.Install("held-by-finalizer")
	values := []string{"correct-horse-battery", "Y29ycmVjdC1ob3JzZS1iYXR0ZXJ5"}
	s.Helm("get", "manifest", scene.Release).Exits(0).Says(values[0])

	s.Uninstall("--dry-run", "--debug").Exits(0).Says("shop-password").Omits(values...)
	s.Tidy("uninstall", scene.Release, "-v", "--debug", "--remove-finalizer=example.com/hold").Exits(0).Says("shop-password").Omits(values...)
}
