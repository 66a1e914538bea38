package wrap

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheExitStatusIsAsAShellWouldGiveIt(t *testing.T) {
	for script, want := range map[string]int{"exit 0": 0, "exit 7": 7, "kill -KILL $$": 137} {
		status, err := runToEnd(exec.Command("sh", "-c", script))
		require.NoError(t, err)
		assert.Equal(t, want, status, script)
	}
}

func TestAMissingHelmIsNamed(t *testing.T) {
	t.Setenv("HELM_BIN", filepath.Join(t.TempDir(), "helm"))
	_, err := findHelm(t.Context(), Install)
	assert.ErrorContains(t, err, "cannot find Helm")
}

func TestAPluginIsRunAsHelm4WouldRunIt(t *testing.T) {
	plugins := t.TempDir()
	dir := filepath.Join(plugins, "any folder")
	require.NoError(t, os.Mkdir(dir, 0o700))
	find := func(rest string) (*program, error) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "plugin.yaml"), []byte("name: own\n"+rest), 0o600))
		return findPlugin([]string{"absent", plugins}, "own", []string{"$KEPT"})
	}
	const subprocess = "type: postrenderer/v1\nruntime: subprocess\nruntimeConfig:\n  platformCommand:\n  - {os: plan9, command: foreign}\n"

	found, err := find(subprocess + "  - command: general\n  - {os: " + runtime.GOOS + ", command: '$HELM_PLUGIN_DIR/run a', args: [$HELM_PLUGIN_NAME]}")
	require.NoError(t, err)
	assert.Equal(t, dir+"/run", found.Path)
	assert.Equal(t, []string{"a", "own", "$KEPT"}, found.Args)
	assert.Contains(t, found.Env, "HELM_PLUGIN_DIR="+dir)

	for rest, want := range map[string]string{
		subprocess: "no command for",
		"type: postrenderer/v1\nruntime: extism/v1": "cannot be chained",
		"type: cli/v1\nruntime: subprocess":         "no post-renderer plugin",
	} {
		_, err := find(rest)
		assert.ErrorContains(t, err, want)
	}
}
