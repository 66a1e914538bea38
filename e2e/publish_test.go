package e2e

import (
	"archive/tar"
	"bytes"
	"debug/buildinfo"
	"io"
	"log"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

func TestThePublishedChartRunsTheImageThatWasPublishedWithIt(t *testing.T) {
	s := scene.New(t, scene.NoCluster, scene.NewestHelm3).WithEnv("DOCKER_CONFIG=" + t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	destination := server.Listener.Addr().String() + "/team"

	// One architecture, because compiling for another takes minutes.
	s.Run(s.Checkout.Path("scripts", "publish"), destination, runtime.GOARCH).Exits(0)

	rendered := s.Helm("template", "oci://"+destination+"/helm-tidy-sweeper", "--plain-http", "--set=watcher.enabled=true",
		"--kube-version="+string(lab.Kubernetes134)).Exits(0).Omits("helm-tidy:local").Stdout
	match := regexp.MustCompile(`image: "(.*)"`).FindStringSubmatch(rendered)
	require.NotNil(t, match, rendered)
	assert.Contains(t, match[1], destination+"/helm-tidy:"+pluginVersion(t)+"@sha256:")

	reference, err := name.NewDigest(match[1])
	require.NoError(t, err)
	image, err := remote.Image(reference, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	require.NoError(t, err)
	config, err := image.ConfigFile()
	require.NoError(t, err)
	assert.Equal(t, []string{"/helm-tidy"}, config.Config.Entrypoint)
	assert.Equal(t, "65532:65532", config.Config.User)

	files := tar.NewReader(mutate.Extract(image))
	header, err := files.Next()
	require.NoError(t, err)
	require.Equal(t, "helm-tidy", header.Name)
	binary, err := io.ReadAll(files)
	require.NoError(t, err)
	build, err := buildinfo.Read(bytes.NewReader(binary))
	require.NoError(t, err)
	assert.Equal(t, "github.com/helm-tidy/helm-tidy/cmd/helm-tidy", build.Path)
	assert.Subset(t, build.Settings, []debug.BuildSetting{{Key: "CGO_ENABLED", Value: "0"}, {Key: "GOOS", Value: "linux"}, {Key: "GOARCH", Value: runtime.GOARCH}})
}

func TestABadImageNameOrArchitectureIsRefusedBeforeAnythingIsBuilt(t *testing.T) {
	s := scene.New(t, scene.NoCluster)
	script, archive := s.Checkout.Path("scripts", "image"), filepath.Join(t.TempDir(), "image.tar")
	s.Run(script, "save", archive, "sparc").Exits(1).Says(`unknown architecture "sparc"`).Omits("Building")
	assert.NoFileExists(t, archive)
	s.Run(script, "push", freeAddress(t)+"/untagged").Exits(1).Says("REGISTRY/NAME:TAG").Omits("Building")
	s.Run(script).Exits(1).Says("usage")
}
