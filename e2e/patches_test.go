package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

func TestKustomizeGetsTheSameFromPatchesTheFunctionAndPostRendering(t *testing.T) {
	s := scene.New(t, scene.NoCluster)
	manifests := s.Helm("template", "shop", s.Chart("immutable-fields")).Exits(0).Stdout
	build := func(manifests, kustomization string) string {
		dir := s.Files(map[string]string{
			"manifests.yaml":     manifests,
			"kustomization.yaml": kustomization + "resources: [manifests.yaml]\n",
			"tidy.yaml": fmt.Sprintf(`apiVersion: v1
kind: ConfigMap
metadata:
  name: helm-tidy
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: %s
data:
  release-name: shop
`, s.Binary()),
		})
		return s.Run(s.Tool(lab.Kustomize), "build", "--enable-alpha-plugins", "--enable-exec", dir).Exits(0).Stdout
	}
	piped := s.WithStdin(manifests)

	want := build(piped.Tidy("post-render", "--release-name=shop").Exits(0).Stdout, "")

	assert.Contains(t, want, "helm-tidy/release: shop")
	assert.Contains(t, want, "ttlSecondsAfterFinished: 86400")
	assert.Equal(t, want, build(manifests, piped.Tidy("patches", "--for=fleet", "--release-name=shop").Exits(0).Stdout))
	assert.Equal(t, want, build(manifests, "transformers: [tidy.yaml]\n"))
}
