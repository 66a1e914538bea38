package wrap

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	pluginName     = "helm-tidy-wrapper"
	binaryVariable = "HELM_TIDY_BIN"
)

// The path comes through a variable because Helm cuts a command at its spaces.
const pluginManifest = `apiVersion: v1
type: postrenderer/v1
name: ` + pluginName + `
version: 1.0.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: ${` + binaryVariable + `}
`

// writePlugin makes this binary a Helm 4 post-renderer for one run, whether or not it is installed as a plugin.
func writePlugin(plugins string) error {
	dir := filepath.Join(plugins, pluginName)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "plugin.yaml"), []byte(pluginManifest), 0o600)
}

// plugin is a Helm 4 plugin.yaml. Helm's own reader is internal to it.
type plugin struct {
	Name          string `yaml:"name"`
	Type          string `yaml:"type"`
	Runtime       string `yaml:"runtime"`
	RuntimeConfig struct {
		PlatformCommand []platformCommand `yaml:"platformCommand"`
	} `yaml:"runtimeConfig"`
}

type platformCommand struct {
	OS      string   `yaml:"os"`
	Arch    string   `yaml:"arch"`
	Command string   `yaml:"command"`
	Args    []string `yaml:"args"`
}

// findPlugin gives the program that Helm 4 would run for --post-renderer name.
func findPlugin(folders []string, name string, args []string) (*program, error) {
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // like Helm, pass over what cannot be read
		for _, entry := range entries {
			dir := filepath.Join(folder, entry.Name())
			var p plugin
			text, err := os.ReadFile(filepath.Join(dir, "plugin.yaml"))
			if err == nil && yaml.Unmarshal(text, &p) == nil && p.Name == name && p.Type == "postrenderer/v1" {
				return p.program(dir, args)
			}
		}
	}
	return nil, errors.New("no post-renderer plugin has that name, and Helm 4 takes nothing else; see `helm plugin list`")
}

func (p plugin) program(dir string, args []string) (*program, error) {
	if p.Runtime != "subprocess" {
		return nil, fmt.Errorf("only Helm can run a plugin of runtime %q, so it cannot be chained; pipe `helm template` through `helm tidy post-render` instead", p.Runtime)
	}
	commands := slices.DeleteFunc(p.RuntimeConfig.PlatformCommand, func(c platformCommand) bool { return c.fit() == 0 })
	if len(commands) == 0 {
		return nil, fmt.Errorf("the plugin has no command for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	best := slices.MaxFunc(commands, func(a, b platformCommand) int { return cmp.Compare(a.fit(), b.fit()) })

	env := map[string]string{"HELM_PLUGIN_NAME": p.Name, "HELM_PLUGIN_DIR": dir}
	words := append(strings.Split(best.Command, " "), best.Args...)
	for i, word := range words {
		words[i] = os.Expand(word, func(name string) string { return cmp.Or(env[name], os.Getenv(name)) })
	}
	found := &program{Path: words[0], Args: append(words[1:], args...)}
	for name, value := range env {
		found.Env = append(found.Env, name+"="+value)
	}
	return found, nil
}

// fit ranks a command for this machine. 0 is not for it.
func (c platformCommand) fit() int {
	switch sameOS := strings.EqualFold(c.OS, runtime.GOOS); {
	case sameOS && strings.EqualFold(c.Arch, runtime.GOARCH):
		return 3
	case sameOS && c.Arch == "":
		return 2
	case c.OS == "" && c.Arch == "":
		return 1
	}
	return 0
}
