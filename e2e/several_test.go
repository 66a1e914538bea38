package e2e

import (
	"testing"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestADryRunOfSeveralReleasesForeseesThatTheLastEmptiesTheNamespace(t *testing.T) {
	s := scene.New(t)
	chart := s.NewChart("{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Release.Name }}'}}")
	s.Install(chart)
	s.InstallAs("blog", chart)

	namespace := "Namespace/" + s.Namespace
	s.Uninstall("--delete-namespace", "--dry-run").Exits(0).Lists("kept", "shared", namespace)
	s.Uninstall("blog", "--delete-namespace", "--dry-run").Exits(0).Lists("planned", "requested", namespace)
	s.Uninstall("blog", "--delete-namespace").Exits(0).Lists("removed", "requested", namespace)
	s.Gone(namespace)
}
