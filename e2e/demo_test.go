package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// startDemo runs the demo as a user who has a kubeconfig and Helm folders, and returns a check that it left no trace.
func startDemo(t *testing.T) (s *scene.Scene, demo *scene.Command, leftNoTrace func()) {
	t.Helper()
	s = scene.New(t, scene.NoCluster, scene.NoPlugin)
	watched := t.TempDir()
	demo = s.WithEnv("TMPDIR="+watched, "KUBECONFIG="+watched+"/kubeconfig", "HELM_PLUGINS="+watched+"/plugins",
		"HELM_DATA_HOME="+watched, "HELM_CACHE_HOME="+watched, "HELM_CONFIG_HOME="+watched).
		Start(s.Checkout.Path("scripts", "demo"))
	return s, demo, func() {
		left, err := os.ReadDir(watched)
		require.NoError(t, err)
		assert.Empty(t, left)
	}
}

func TestTheDemoShowsHelmLeavingPodsAndTidyLeavingNone(t *testing.T) {
	_, demo, leftNoTrace := startDemo(t)
	plain, tidy, found := strings.Cut(demo.Wait().Exits(0).Stdout, "== helm tidy ==")
	require.True(t, found)
	assert.Contains(t, plain, "\n  Pod/shop-db-0\n")
	assert.Contains(t, tidy, "Still in the cluster: nothing")
	assert.Contains(t, tidy, "Still in the cluster:\n  PersistentVolumeClaim/data-shop-db-0\n\n")
	leftNoTrace()
}

func TestTheDemoCleansUpAfterCtrlC(t *testing.T) {
	s, demo, leftNoTrace := startDemo(t)
	for _, step := range []string{"Building the plugin", "Starting Kubernetes", "$ helm install"} {
		s.Until("the demo to say "+step, func() bool { return demo.Exited() || strings.Contains(demo.Output(), step) })
	}
	demo.Interrupt()
	assert.NotZero(t, demo.Wait().Says("Interrupted").Code)
	leftNoTrace()
}
