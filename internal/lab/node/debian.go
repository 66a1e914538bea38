package node

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// packages names Debian packages. They have no versions, because Debian's archive keeps only the latest of each.
type packages []string

var (
	hostPackages  = packages{"qemu-system-x86", "e2fsprogs", "linux-image-cloud-amd64"}
	guestPackages = packages{"containerd", "runc", "containernetworking-plugins", "busybox-static", "mount"}
)

// tree is a folder into which packages and all that they depend on have been unpacked.
type tree string

func (t tree) path(name string) string { return filepath.Join(string(t), name) }

// command runs one of the tree's programs with the tree's own libraries.
func (t tree) command(program string, args ...string) *exec.Cmd {
	libraries := t.path("lib/x86_64-linux-gnu") + ":" + t.path("usr/lib/x86_64-linux-gnu")
	loader := t.path("lib/x86_64-linux-gnu/ld-linux-x86-64.so.2")
	return exec.Command(loader, append([]string{"--library-path", libraries, t.path(program)}, args...)...)
}

// parts are what a guest is made of, and run by.
type parts struct{ host, guest tree }

// Prepare fetches the guest's parts into the lab's cache, unless they are there. Start does so too.
func Prepare(ctx context.Context) error {
	_, err := fetchParts(ctx)
	return err
}

func fetchParts(ctx context.Context) (parts, error) {
	release, _ := os.ReadFile("/etc/os-release") // a system without one is not Debian
	if err := checkHost(runtime.GOARCH, string(release)); err != nil {
		return parts{}, err
	}
	cache, err := lab.Cache()
	if err != nil {
		return parts{}, err
	}
	digest := sha256.Sum256(fmt.Append(nil, hostPackages, guestPackages))
	dir := filepath.Join(cache, fmt.Sprintf("guest-%x", digest[:4]))
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return parts{}, err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return parts{}, fmt.Errorf("locking %s: %w", dir, err)
	}
	defer lock.Close()
	if _, err := os.Stat(dir); err != nil {
		fmt.Fprintf(os.Stderr, "Unpacking qemu, a kernel and containerd from Debian into %s\n", dir)
		if err := download(ctx, dir); err != nil {
			return parts{}, fmt.Errorf("fetching the guest's packages from this machine's apt sources: %w", err)
		}
	}
	return partsIn(dir), nil
}

func partsIn(dir string) parts {
	return parts{host: tree(filepath.Join(dir, "host")), guest: tree(filepath.Join(dir, "guest"))}
}

func checkHost(architecture, osRelease string) error {
	lines := strings.Split(osRelease, "\n")
	if architecture == "amd64" && slices.Contains(lines, "ID=debian") && slices.Contains(lines, `VERSION_ID="12"`) {
		return nil
	}
	return errors.New("the node is made of Debian 12's packages for amd64, which come from this machine's apt sources, and this is another system.\n" +
		"Run scripts/test-node in an amd64 container or virtual machine of Debian 12 that has Go, such as the image golang:1.26-bookworm. It needs no privileges")
}

// download creates dir only once it is whole.
func download(ctx context.Context, dir string) error {
	draft := dir + ".draft"
	state := apt(filepath.Join(draft, "apt"))
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := state.update(ctx); err != nil {
		return err
	}
	into := partsIn(draft)
	if err := state.unpack(ctx, hostPackages, into.host); err != nil {
		return err
	}
	if err := state.unpack(ctx, guestPackages, into.guest); err != nil {
		return err
	}
	if err := os.RemoveAll(string(state)); err != nil {
		return err
	}
	return os.Rename(draft, dir)
}
