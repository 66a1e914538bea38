package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Path returns the path of the program that has the package's name, installing it first if need be.
func (t Tool) Path(ctx context.Context) (string, error) { return t.Program(ctx, t.Package) }

// Program returns the path of one of the package's programs, installing it first if need be.
func (t Tool) Program(ctx context.Context, name string) (string, error) {
	cache, err := Cache()
	if err != nil {
		return "", err
	}
	return toolbox{dir: cache, micromamba: pinnedMicromamba(), progress: os.Stderr}.program(ctx, t, name)
}

// Cache returns the folder for what the lab downloads: $TIDY_LAB_CACHE, or else helm-tidy in the user's cache folder.
func Cache() (string, error) {
	cache := os.Getenv("TIDY_LAB_CACHE")
	if cache == "" {
		userCache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no folder to keep the tools in: %w; set TIDY_LAB_CACHE", err)
		}
		cache = filepath.Join(userCache, "helm-tidy")
	}
	return filepath.Abs(cache)
}

// toolbox is a cache of tools that several processes may fill at once.
type toolbox struct {
	dir        string
	micromamba download
	progress   io.Writer
}

func (b toolbox) program(ctx context.Context, tool Tool, name string) (string, error) {
	prefix := filepath.Join(b.dir, tool.Package+"-"+tool.Version)
	if err := b.install(ctx, tool, prefix); err != nil {
		return "", fmt.Errorf("installing %s: %w", tool, err)
	}
	path := filepath.Join(prefix, "bin", name)
	if !exists(path) {
		return "", fmt.Errorf("%s has no program %s; remove %s to have it installed again", tool, name, prefix)
	}
	return path, nil
}

func (b toolbox) install(ctx context.Context, tool Tool, prefix string) error {
	// A conda environment cannot be moved into place, so a mark tells a whole one from an interrupted one.
	mark := filepath.Join(prefix, ".complete")
	if exists(mark) {
		return nil
	}
	if err := os.MkdirAll(b.dir, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(b.dir, ".lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", b.dir, err)
	}
	defer lock.Close()
	if exists(mark) {
		return nil
	}

	installer, err := b.installer(ctx)
	if err != nil {
		return err
	}
	work := filepath.Join(b.dir, ".downloads")
	unfinished := filepath.Join(work, "unfinished")
	if exists(unfinished) { // an interrupted installer can leave a damaged package among the downloads
		if err := os.RemoveAll(work); err != nil {
			return err
		}
	}
	if err := errors.Join(os.RemoveAll(prefix), os.MkdirAll(work, 0o755), os.WriteFile(unfinished, nil, 0o644)); err != nil {
		return err
	}

	fmt.Fprintf(b.progress, "Installing %s from conda-forge into %s\n", tool, b.dir)
	cmd := exec.Command(installer, "create", "--yes", "--quiet", "--prefix", prefix,
		"--override-channels", "-c", "conda-forge", tool.Package+"=="+tool.Version)
	cmd.Env = append(os.Environ(), "MAMBA_ROOT_PREFIX="+work, "CONDA_PKGS_DIRS="+filepath.Join(work, "pkgs"))
	if err := RunQuietly(ctx, cmd); err != nil {
		return err
	}
	return os.Rename(unfinished, mark)
}

func (b toolbox) installer(ctx context.Context) (string, error) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	path := filepath.Join(b.dir, "micromamba-"+micromambaRelease, "micromamba")
	if exists(path) {
		return path, nil
	}
	fmt.Fprintf(b.progress, "Fetching micromamba %s, as there is no micromamba, mamba or conda on PATH\n", micromambaRelease)
	if err := b.micromamba.saveAs(ctx, path); err != nil {
		return "", fmt.Errorf("there is no micromamba, mamba or conda on PATH, and fetching micromamba failed: %w\n"+
			"Put one of them on PATH (on macOS: brew install micromamba), or download the file for this platform from\n"+
			"  %s\nand run:\n  mkdir -p %q && install -m 755 DOWNLOADED_FILE %q",
			err, micromambaReleases+"/tag/"+micromambaRelease, filepath.Dir(path), path)
	}
	return path, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
