package lab

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

var sample = Tool{"sample", "1.0"}

// fakeInstaller notes each call in $CALLS and creates bin/sample under its --prefix, or if $BREAK is set, half of that.
const fakeInstaller = `#!/bin/sh
PATH=/bin:/usr/bin
echo "$0 $*" >>"$CALLS"
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" "$CONDA_PKGS_DIRS" && touch "$2/bin/sample"
if [ -n "$BREAK" ]; then
	touch "$2/debris" "$CONDA_PKGS_DIRS/debris"
	echo "the disk is full" >&2
	exit 1
fi
`

// newToolbox returns an empty toolbox with only those installers on PATH, and a way to read their calls.
func newToolbox(t *testing.T, installers ...string) (box toolbox, calls func() []string) {
	bin := t.TempDir()
	for _, name := range installers {
		require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte(fakeInstaller), 0o755))
	}
	log := filepath.Join(t.TempDir(), "calls")
	require.NoError(t, os.WriteFile(log, nil, 0o644))
	t.Setenv("PATH", bin)
	t.Setenv("CALLS", log)
	t.Setenv("BREAK", "")
	return toolbox{dir: filepath.Join(t.TempDir(), "cache"), progress: io.Discard}, func() []string {
		text, err := os.ReadFile(log)
		require.NoError(t, err)
		return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	}
}

func serveMicromamba(t *testing.T, handler http.HandlerFunc) (download, *httptest.Server) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return download{url: server.URL, sha256: fmt.Sprintf("%x", sha256.Sum256([]byte(fakeInstaller)))}, server
}

func TestAnyOfTheThreeInstallersServes(t *testing.T) {
	for _, installer := range []string{"micromamba", "mamba", "conda"} {
		t.Run(installer, func(t *testing.T) {
			box, calls := newToolbox(t, installer)
			path, err := box.program(t.Context(), sample, "sample")
			require.NoError(t, err)
			assert.FileExists(t, path)
			require.Len(t, calls(), 1)
			assert.Regexp(t, "/"+installer+" create .* --override-channels -c conda-forge sample==1.0$", calls()[0])
		})
	}
}

func TestCallersAtTheSameTimeShareOneInstallation(t *testing.T) {
	box, calls := newToolbox(t, "micromamba")
	var callers errgroup.Group
	for range 8 {
		callers.Go(func() error {
			_, err := box.program(t.Context(), sample, "sample")
			return err
		})
	}
	require.NoError(t, callers.Wait())
	assert.Len(t, calls(), 1)
}

func TestAnInterruptedInstallationIsDoneAgainFromNothing(t *testing.T) {
	box, calls := newToolbox(t, "micromamba")
	t.Setenv("BREAK", "yes")
	_, err := box.program(t.Context(), sample, "sample")
	require.ErrorContains(t, err, "the disk is full")
	debris := []string{filepath.Join(box.dir, "sample-1.0", "debris"), filepath.Join(box.dir, ".downloads", "pkgs", "debris")}
	for _, path := range debris {
		require.FileExists(t, path)
	}

	t.Setenv("BREAK", "")
	_, err = box.program(t.Context(), sample, "sample")
	require.NoError(t, err)
	assert.Len(t, calls(), 2)
	for _, path := range debris {
		assert.NoFileExists(t, path)
	}
}

func TestAProgramThatThePackageLacksIsNamed(t *testing.T) {
	box, _ := newToolbox(t, "micromamba")
	_, err := box.program(t.Context(), sample, "absent")
	assert.ErrorContains(t, err, "sample 1.0 has no program absent")
}

func TestWithNoInstallerMicromambaIsFetchedOnce(t *testing.T) {
	box, calls := newToolbox(t)
	var server *httptest.Server
	box.micromamba, server = serveMicromamba(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, fakeInstaller) })
	_, err := box.program(t.Context(), sample, "sample")
	require.NoError(t, err)

	server.Close()
	_, err = box.program(t.Context(), Tool{"sample", "2.0"}, "sample")
	require.NoError(t, err)
	assert.Len(t, calls(), 2)
}

func TestABadDownloadIsNotRunAndTheErrorSaysWhatToDo(t *testing.T) {
	for cause, handler := range map[string]http.HandlerFunc{
		"404 Not Found": http.NotFound,
		"checksum":      func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, fakeInstaller, "# altered\n") },
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100000")
			fmt.Fprint(w, fakeInstaller)
		},
	} {
		t.Run(cause, func(t *testing.T) {
			box, calls := newToolbox(t)
			box.micromamba, _ = serveMicromamba(t, handler)
			_, err := box.program(t.Context(), sample, "sample")

			destination := filepath.Join(box.dir, "micromamba-"+micromambaRelease, "micromamba")
			assert.ErrorContains(t, err, cause)
			assert.ErrorContains(t, err, "micromamba-releases/releases/tag/"+micromambaRelease)
			assert.ErrorContains(t, err, destination)
			assert.NoFileExists(t, destination)
			assert.Empty(t, calls())
		})
	}
}
