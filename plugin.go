// Package helmtidy gives the binary what the plugin's manifest says, so that the two cannot disagree.
package helmtidy

import (
	_ "embed"
	"fmt"

	"sigs.k8s.io/yaml"
)

//go:embed plugin.yaml
var manifest []byte

// Version returns the version in plugin.yaml.
func Version() (string, error) {
	var plugin struct {
		Version string `json:"version"`
	}
	if err := yaml.Unmarshal(manifest, &plugin); err != nil {
		return "", fmt.Errorf("reading the built-in plugin.yaml: %w", err)
	}
	return plugin.Version, nil
}
