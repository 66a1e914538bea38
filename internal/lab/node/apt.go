package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// apt is a folder that takes the place of apt's own state. So apt needs no root, changes nothing on the machine, and
// takes no package for installed.
type apt string

func (a apt) path(name string) string { return filepath.Join(string(a), name) }

func (a apt) run(ctx context.Context, args ...string) error {
	return lab.RunQuietly(ctx, exec.Command("apt-get", append([]string{"--config-file", a.path("apt.conf")}, args...)...))
}

// aptConfig clears the machine's hooks, because they act on the machine's own lists and archives.
const aptConfig = `Dir::State "%[1]s";
Dir::State::status "%[1]s/status";
Dir::Cache "%[1]s";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
`

func (a apt) update(ctx context.Context) error {
	if err := errors.Join(
		os.MkdirAll(a.path("lists/partial"), 0o755),
		os.WriteFile(a.path("status"), nil, 0o644),
		os.WriteFile(a.path("apt.conf"), fmt.Appendf(nil, aptConfig, a), 0o644),
	); err != nil {
		return err
	}
	return a.run(ctx, "update")
}

// unpack runs none of the packages' scripts.
func (a apt) unpack(ctx context.Context, names packages, into tree) error {
	if err := errors.Join(os.RemoveAll(a.path("archives")), os.MkdirAll(a.path("archives/partial"), 0o755)); err != nil {
		return err
	}
	if err := a.run(ctx, append([]string{"install", "--yes", "--download-only", "--no-install-recommends"}, names...)...); err != nil {
		return err
	}
	archives, err := os.ReadDir(a.path("archives"))
	if err != nil {
		return err
	}
	for _, archive := range archives {
		if filepath.Ext(archive.Name()) == ".deb" {
			if err := lab.RunQuietly(ctx, exec.Command("dpkg-deb", "--extract", a.path("archives/"+archive.Name()), string(into))); err != nil {
				return err
			}
		}
	}
	return nil
}
