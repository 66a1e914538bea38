package image

import (
	"archive/tar"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tidyFor returns an image whose binary is the name of its architecture.
func tidyFor(t *testing.T, architecture Architecture, modified time.Time) v1.Image {
	t.Helper()
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, []byte(architecture), 0o600))
	require.NoError(t, os.Chtimes(file, modified, modified))
	image, err := Tidy(architecture, file, file)
	require.NoError(t, err)
	return image
}

func TestTheIndexGivesEachPlatformItsOwnBinary(t *testing.T) {
	index, err := Index(tidyFor(t, AMD64, time.Now()), tidyFor(t, ARM64, time.Now()))
	require.NoError(t, err)
	manifest, err := index.IndexManifest()
	require.NoError(t, err)

	binaries := map[string]string{}
	for _, entry := range manifest.Manifests {
		image, err := index.Image(entry.Digest)
		require.NoError(t, err)
		files := tar.NewReader(mutate.Extract(image))
		header, err := files.Next()
		require.NoError(t, err)
		assert.Equal(t, "helm-tidy", header.Name)
		assert.EqualValues(t, 0o755, header.Mode, "the image's user must be able to run it, whatever the builder's umask")
		content, err := io.ReadAll(files)
		require.NoError(t, err)
		binaries[entry.Platform.String()] = string(content)
	}
	assert.Equal(t, map[string]string{"linux/amd64": "amd64", "linux/arm64": "arm64"}, binaries)
}

func TestTheSameFilesGiveTheSameDigest(t *testing.T) {
	first, err := tidyFor(t, AMD64, time.Unix(1000, 0)).Digest()
	require.NoError(t, err)
	second, err := tidyFor(t, AMD64, time.Now()).Digest()
	require.NoError(t, err)
	assert.Equal(t, first, second)
}
