package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestWhatNoRecordListsIsStillListed(t *testing.T) {
	const definition = "CustomResourceDefinition/sprockets.subchart.example.com"
	s := scene.New(t)
	s.Install("unrecorded-leftovers")
	s.Create("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: leader}}")
	s.Create("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: stranger}}")

	result := s.Uninstall("--delete-crds").Exits(0).Lists("kept", "unproven", definition, "Lease/leader").Warns("subchart", "--chart CHART")
	assert.Empty(t, result.Report().Entries("Lease/stranger"))
	s.Intact(definition)
	s.Delete(definition, "Background")
	s.HoldsOnly("Lease/leader", "Lease/stranger")
}
