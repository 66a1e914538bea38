// Package e2e drives the installed plugin with a real Helm against a real control plane. Package scene is its harness.
package e2e

import (
	"testing"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestMain(m *testing.M) { scene.Main(m) }
