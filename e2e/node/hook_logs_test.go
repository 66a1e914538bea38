//go:build node

package node

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

const loggedOnFailure = "helm.sh/hook: pre-delete, helm.sh/hook-output-log-policy: hook-failed"

// The scripts compute what they print, so that a message that only quotes a script does not pass for its log.

func TestAFailedHookPrintsItsLogAndASucceededOneOnlyIfAsked(t *testing.T) {
	s := scene.New(t, scene.RealNode)
	s.Install(s.NewChart(job("a-quiet", loggedOnFailure, running("echo checked $((6*7)) rows")) +
		job("b-failing", loggedOnFailure, running("echo lost $((6*7)) rows >&2; exit 1"))))

	result := s.Uninstall("--timeout=3m").Exits(1).Omits("checked 42 rows")
	assert.Contains(t, result.Stderr, "lost 42 rows")
	s.Intact(scene.Record)
}

func TestAHookThatReachesTheTimeoutPrintsItsLog(t *testing.T) {
	s := scene.New(t, scene.RealNode)
	s.Install(s.NewChart(job("backup", loggedOnFailure, running("echo waiting for lock $((6*7)); exec sleep 1d"))))
	// A busy node may start the container only after any fixed timeout. So one run starts the hook, and the next waits for it.
	first := s.StartTidy("uninstall", scene.Release)
	awaitLog(t, s, "job-name=backup", "waiting for lock 42")
	first.Kill()

	result := s.Uninstall("--timeout=10s")
	assert.NotZero(t, result.Code)
	assert.Contains(t, result.Stderr, "waiting for lock 42", result)
	s.Intact(scene.Record)
	s.Uninstall("--no-hooks").Exits(0)
}

func TestAHooksFailedInitContainerPrintsItsLog(t *testing.T) {
	s := scene.New(t, scene.RealNode)
	s.Install(s.NewChart(job("backup", loggedOnFailure,
		"initContainers: ["+container("connect", "echo refused $((6*7)) times; exit 1")+"], "+running("true"))))

	result := s.Uninstall("--timeout=3m").Exits(1)
	assert.Contains(t, result.Stderr, "refused 42 times", result)
	s.Intact(scene.Record)
}
