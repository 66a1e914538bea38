package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	helmtidy "github.com/helm-tidy/helm-tidy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

const staleBinary = "#!/bin/sh\necho stale\n"

// copySource copies the checkout, without its history or anything built, to a folder named as a clone would be.
func copySource(t *testing.T, s *scene.Scene) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "helm-tidy")
	entries, err := os.ReadDir(s.Checkout.Path())
	require.NoError(t, err)
	args := []string{"-R"}
	for _, entry := range entries {
		if !slices.Contains([]string{".git", "bin", "dist"}, entry.Name()) {
			args = append(args, s.Checkout.Path(entry.Name()))
		}
	}
	require.NoError(t, os.Mkdir(dir, 0o755))
	s.Run("cp", append(args, dir)...).Exits(0)
	return dir
}

func placeBinary(t *testing.T, plugin, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Join(plugin, "bin"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(plugin, "bin", "helm-tidy"), []byte(content), 0o755))
}

// withoutGo returns the scene with a PATH that has the few programs that the hooks use, and no others.
func withoutGo(t *testing.T, s *scene.Scene) *scene.Scene {
	t.Helper()
	bin := t.TempDir()
	for _, name := range []string{"basename", "cat", "dirname", "ln", "rm", "sh", "uname"} {
		path, err := exec.LookPath(name)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(path, filepath.Join(bin, name)))
	}
	return s.WithEnv("PATH=" + bin)
}

func pluginVersion(t *testing.T) string {
	t.Helper()
	version, err := helmtidy.Version()
	require.NoError(t, err)
	return version
}

func requireNoPlugins(t *testing.T, s *scene.Scene) {
	t.Helper()
	left, err := os.ReadDir(s.HelmBinary.PluginsDir())
	require.NoError(t, err)
	require.Empty(t, left, "files in Helm's plugins folder")
}

func TestInstallingACheckoutBuildsItAndAStaleBinaryNeverWins(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		source := copySource(t, s)
		s.Helm("plugin", "install", source).Exits(0)
		s.Tidy("version").Exits(0).Says("helm tidy "+pluginVersion(t), "commit unknown")

		s.Helm("plugin", "uninstall", "tidy").Exits(0)
		requireNoPlugins(t, s)
		require.FileExists(t, filepath.Join(source, "plugin.yaml"), "uninstalling must leave the checkout")

		placeBinary(t, source, staleBinary)
		s.Helm("plugin", "install", source).Exits(0)
		assert.Equal(t, pluginVersion(t)+"\n", s.Tidy("version", "--short").Exits(0).Stdout)
		built, err := os.ReadDir(filepath.Join(source, "bin"))
		require.NoError(t, err)
		assert.Len(t, built, 1, "the build left drafts behind")
	}, scene.NoCluster, scene.NoPlugin)
}

func TestSourceThatDoesNotBuildFailsTheInstallThoughABinaryIsThere(t *testing.T) {
	s := scene.New(t, scene.NoCluster, scene.NoPlugin)
	source := copySource(t, s)
	placeBinary(t, source, staleBinary)
	require.NoError(t, os.WriteFile(filepath.Join(source, "cmd", "helm-tidy", "broken.go"), []byte("not Go"), 0o644))
	s.Helm("plugin", "install", source).Exits(1).Says("broken.go", "the build failed", "helm plugin uninstall tidy")
}

func TestWithNeitherGoNorABinaryTheMessageLeadsToAWorkingInstall(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		source, bare := copySource(t, s), withoutGo(t, s)
		bare.Helm("plugin", "install", source).Exits(1).Says("no Go", "helm plugin uninstall tidy", "release archive")

		bare.Helm("plugin", "uninstall", "tidy").Exits(0)
		s.Run("cp", "-R", filepath.Dir(s.Binary()), source).Exits(0)
		bare.Helm("plugin", "install", source).Exits(0).Says("may be older than the source")
		bare.Tidy("version").Exits(0).Says(pluginVersion(t))
	}, scene.NoCluster, scene.NoPlugin)
}

func TestABinaryForAnotherPlatformFailsTheInstall(t *testing.T) {
	s := scene.New(t, scene.NoCluster, scene.NoPlugin)
	source := copySource(t, s)
	placeBinary(t, source, "\x7fELF\x00\x00\x00\x00")
	withoutGo(t, s).Helm("plugin", "install", source).Exits(1).Says("does not run on this machine")
}

func TestOnlyHelm4GetsThePostRendererPlugin(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		// Tools that wrap Helm export HELM_BIN, by which the hook would otherwise know Helm 3.
		s.WithEnv("HELM_BIN="+s.HelmBinary.Path).Helm("plugin", "install", s.Plugin()).Exits(0)
		listed := s.Helm("plugin", "list").Exits(0).Says("tidy")
		assert.Equal(t, !s.HelmBinary.Version.IsHelm3(), strings.Contains(listed.Stdout, "helm-tidy"), listed)

		s.Helm(append([]string{"template", s.Chart("orphaned-pods")}, s.PostRenderer("--release-name=passed-on")...)...).
			Exits(0).Says(`helm-tidy/release: "passed-on"`)

		s.Helm("plugin", "uninstall", "tidy").Exits(0)
		requireNoPlugins(t, s)
	}, scene.NoCluster, scene.NoPlugin)
}

func TestUninstallingThePostRendererAloneLeavesThePlugin(t *testing.T) {
	s := scene.New(t, scene.Helm4, scene.NoCluster, scene.NoPlugin)
	plugin := filepath.Join(t.TempDir(), "a folder with spaces")
	s.Run("cp", "-R", s.Plugin(), plugin).Exits(0)
	s.Helm("plugin", "install", plugin).Exits(0).Says("helm plugin uninstall helm-tidy")

	s.Helm("plugin", "uninstall", "helm-tidy").Exits(0)
	s.Helm("plugin", "list").Exits(0).Omits("helm-tidy")
	s.Tidy("version").Exits(0)
	assert.FileExists(t, filepath.Join(plugin, "helm4", "plugin.yaml"))
}

func TestCompletionOffersCommandsFlagsAndReleaseNames(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		complete := func(words ...string) (candidates []string) {
			for line := range strings.Lines(s.Helm(append([]string{"__complete", "tidy"}, words...)...).Exits(0).Stdout) {
				if candidate, _, _ := strings.Cut(strings.TrimSpace(line), "\t"); !strings.HasPrefix(candidate, ":") {
					candidates = append(candidates, candidate)
				}
			}
			return candidates
		}
		s.Install("adopted-object")
		other := s.Neighbour()
		other.InstallAs("blog", "adopted-object")

		assert.Subset(t, complete(""), []string{"uninstall", "install", "upgrade", "template", "version"})
		assert.Equal(t, []string{"--gc-wait"}, complete("uninstall", "--gc"))
		assert.Equal(t, []string{"shop"}, complete("uninstall", ""))
		assert.Equal(t, []string{"blog"}, complete("uninstall", "-n", other.Namespace, ""))
		assert.Subset(t, complete("uninstall", "shop", "-n", ""), []string{"default", other.Namespace})
		assert.Equal(t, []string{"kube-system"}, complete("sweep", "--namespace", "kube-s"))
	})
}

func TestHelpHasExamples(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		s.Tidy("--help").Exits(0).Says("uninstall", "post-render")
		s.Tidy("uninstall", "--help").Exits(0).Says("Examples:", "helm tidy uninstall", "--gc-wait", "Choosing releases:", "Global Flags:")
	}, scene.NoCluster)
}
