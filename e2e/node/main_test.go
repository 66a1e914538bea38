//go:build node

// Package node tests the installed plugin and the project's image with containers that really run. scripts/test-node runs it.
package node

import (
	"testing"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestMain(m *testing.M) { scene.Main(m) }
