package scene

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// These are the parts of a Scene, for a test that schedules its own work on a cluster and so cannot use New.

// HelmWithPlugin returns Helm3 or Helm4, with the plugin under test installed.
func HelmWithPlugin(t *testing.T, major Option) lab.Helm {
	t.Helper()
	version, err := chooseHelm(func(option Option) bool { return option == major })
	require.NoError(t, err)
	helm, err := shared.helmWithPlugin(version)
	require.NoError(t, err)
	return helm
}

// StartClusterWithoutCollector starts an empty cluster and its kubelet, which last until the test ends.
func StartClusterWithoutCollector(t *testing.T) *lab.Cluster {
	t.Helper()
	started, err := startCluster(chooseCluster(false, true))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, started.stop()) })
	return started.Cluster
}
