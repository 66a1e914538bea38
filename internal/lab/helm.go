package lab

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Helm is a Helm binary with folders of its own.
type Helm struct {
	Version HelmVersion
	Path    string
	home    string
}

// NewHelm returns that version of Helm, which keeps its plugins, caches and configuration under home.
func NewHelm(ctx context.Context, version HelmVersion, home string) (Helm, error) {
	path, err := version.Tool().Program(ctx, "helm")
	return Helm{Version: version, Path: path, home: home}, err
}

// IsHelm3 reports whether the version is 3.x.
func (v HelmVersion) IsHelm3() bool { return strings.HasPrefix(string(v), "3.") }

// PluginsDir returns the folder that Helm installs plugins into.
func (h Helm) PluginsDir() string { return filepath.Join(h.home, "data", "plugins") }

// Environ returns this process's environment, with whatever could lead to the user's clusters or Helm folders replaced.
// Append KUBECONFIG to it to reach a cluster.
func (h Helm) Environ() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "HELM_") || strings.HasPrefix(variable, "KUBE")
	})
	return append(inherited,
		"PATH="+filepath.Dir(h.Path)+string(filepath.ListSeparator)+os.Getenv("PATH"),
		"HELM_DATA_HOME="+filepath.Join(h.home, "data"),
		"HELM_CACHE_HOME="+filepath.Join(h.home, "cache"),
		"HELM_CONFIG_HOME="+filepath.Join(h.home, "config"),
		"KUBECACHEDIR="+filepath.Join(h.home, "discovery"),
		"KUBECONFIG="+filepath.Join(h.home, "no-kubeconfig"),
	)
}

// Command returns a Helm command that runs in Environ.
func (h Helm) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(h.Path, args...)
	cmd.Env = h.Environ()
	return cmd
}
