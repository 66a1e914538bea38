package helmtidy_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	helmtidy "github.com/helm-tidy/helm-tidy"
)

func TestThePostRendererManifestHasThePluginsVersion(t *testing.T) {
	version, err := helmtidy.Version()
	require.NoError(t, err)
	require.Regexp(t, `^\d+\.\d+\.\d+`, version, "Helm 4 rejects a leading v")

	postRenderer, err := os.ReadFile("helm4/plugin.yaml")
	require.NoError(t, err)
	assert.Contains(t, string(postRenderer), "\nversion: "+version+"\n")
}
