package e2e

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// installUnsigned installs a plugin from a source for which Helm 4 would want a signature.
func installUnsigned(s *scene.Scene, source string) {
	args := []string{"plugin", "install", source}
	if !s.HelmBinary.Version.IsHelm3() {
		args = append(args, "--verify=false")
	}
	s.Helm(args...).Exits(0)
}

// doTheMainJob expects a cluster without a collector.
func doTheMainJob(t *testing.T, s *scene.Scene) {
	t.Helper()
	s.Tidy("install", scene.Release, s.Chart("shop")).Exits(0)
	s.Settle(3)
	assert.Equal(t, scene.Release, s.Get("Pod/shop-db-0").GetLabels()["helm-tidy/release"])
	s.Uninstall("--delete-data").Exits(0)
	s.HoldsOnly()
}

func TestArchivesInstallWithoutGoAndDoTheMainJob(t *testing.T) {
	t.Parallel()
	checkout, err := lab.FindCheckout()
	require.NoError(t, err)
	dist := t.TempDir()
	require.NoError(t, lab.RunQuietly(t.Context(), packageCommand(checkout, dist, runtime.GOOS+"/"+runtime.GOARCH)))

	platform, name := runtime.GOOS+"_"+runtime.GOARCH, "tidy-"+pluginVersion(t)
	nested, flat := platform+"/"+name+".tgz", name+"-"+platform+".tgz"
	var checksums string
	for _, archive := range []string{nested, flat} {
		content, err := os.ReadFile(filepath.Join(dist, archive))
		require.NoError(t, err)
		checksums += fmt.Sprintf("%x  %s\n", sha256.Sum256(content), archive)
	}
	written, err := os.ReadFile(filepath.Join(dist, "checksums.txt"))
	require.NoError(t, err)
	assert.Equal(t, checksums, string(written))

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/gzip") // by which Helm 3 tells an archive from a repository
		http.FileServer(http.Dir(dist)).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)

	overHTTP := func(*testing.T, *scene.Scene) string { return server.URL + "/" + flat }
	asFile := func(*testing.T, *scene.Scene) string { return filepath.Join(dist, nested) }
	unpacked := func(t *testing.T, s *scene.Scene) string {
		dir := t.TempDir()
		s.Run("tar", "-xzf", filepath.Join(dist, nested), "-C", dir).Exits(0)
		build, err := buildinfo.ReadFile(filepath.Join(dir, "tidy", "bin", "helm-tidy"))
		require.NoError(t, err)
		assert.Contains(t, build.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"})
		return filepath.Join(dir, "tidy")
	}
	for name, way := range map[string]struct {
		helm   scene.Option
		source func(*testing.T, *scene.Scene) string
	}{
		"helm3 over HTTP": {scene.Helm3, overHTTP},
		"helm3 unpacked":  {scene.Helm3, unpacked},
		"helm4 over HTTP": {scene.Helm4, overHTTP},
		"helm4 as a file": {scene.Helm4, asFile},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t, way.helm, scene.NoPlugin, scene.CollectorOff)
			bare := withoutGo(t, s)
			installUnsigned(bare, way.source(t, s))
			doTheMainJob(t, s)
			bare.Helm("plugin", "uninstall", "tidy").Exits(0)
			requireNoPlugins(t, s)
		})
	}
}

func TestAnUnknownPlatformIsRefusedBeforeAnythingIsBuilt(t *testing.T) {
	t.Parallel()
	checkout, err := lab.FindCheckout()
	require.NoError(t, err)
	dist := filepath.Join(t.TempDir(), "dist")
	err = lab.RunQuietly(t.Context(), packageCommand(checkout, dist, runtime.GOOS+"/"+runtime.GOARCH, "linux-amd64"))
	assert.ErrorContains(t, err, "unknown platform 'linux-amd64'")
	assert.NoDirExists(t, dist)
}

func packageCommand(checkout lab.Checkout, dist string, platforms ...string) *exec.Cmd {
	cmd := exec.Command(checkout.Path("scripts", "package"), platforms...)
	cmd.Env = append(os.Environ(), "DIST="+dist)
	return cmd
}

func TestAGitURLInstallsDoesTheMainJobAndUpdates(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		s = s.WithEnv("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
			"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
		origin := copySource(t, s)
		git := func(args ...string) string {
			return strings.TrimSpace(s.Run("git", append([]string{"-C", origin}, args...)...).Exits(0).Stdout)
		}
		commit := func() (hash string) {
			git("add", "--all")
			git("commit", "--message=Change")
			return git("rev-parse", "--short=12", "HEAD")
		}
		git("init")
		first := commit()

		installUnsigned(s, "file://"+origin)
		s.Tidy("version").Exits(0).Says(pluginVersion(t), "commit "+first).Omits("uncommitted")
		doTheMainJob(t, s)

		manifest := filepath.Join(origin, "plugin.yaml")
		text, err := os.ReadFile(manifest)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(manifest, []byte(strings.Replace(string(text), pluginVersion(t), "99.0.0", 1)), 0o644))
		second := commit()

		s.Helm("plugin", "update", "tidy").Exits(0)
		s.Tidy("version").Exits(0).Says("helm tidy 99.0.0", "commit "+second)
		s.Tidy("template", scene.Release, s.Chart("shop")).Exits(0).Says("helm-tidy/release")
		s.Helm("plugin", "uninstall", "tidy").Exits(0)
		requireNoPlugins(t, s)
	}, scene.NoPlugin, scene.CollectorOff)
}
