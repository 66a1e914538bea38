package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func textAt(object *scene.Object, path ...string) string {
	text, _, _ := unstructured.NestedString(object.Object, path...)
	return text
}

func TestARetainedVolumeIsListedWithItsCure(t *testing.T) {
	s := scene.New(t)
	volume := func(name string) string {
		return scene.Ref(s.Create(document("v1", "PersistentVolume", name, "", "spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], "+
			"storageClassName: "+name+", persistentVolumeReclaimPolicy: Retain, hostPath: {path: /unused}}")))
	}
	claimOn := func(name string) string {
		return document("v1", "PersistentVolumeClaim", name, "",
			"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: "+name+", volumeName: "+name+"}")
	}
	ours, theirs := volume(s.Namespace), volume(s.Namespace+"-theirs")
	s.Install(s.NewChart(claimOn(s.Namespace)))
	s.Create(claimOn(s.Namespace + "-theirs"))
	s.Until("the volumes to be bound", func() bool {
		return textAt(s.Get(ours), "status", "phase") == "Bound" && textAt(s.Get(theirs), "status", "phase") == "Bound"
	})

	result := s.Uninstall("--delete-data").Exits(0).Lists("kept", "released", ours).Warns("claimRef")
	assert.Empty(t, result.Report().Entries(theirs))
	s.Paste(result.Entry(ours).Hint).Exits(0)
	s.Until("the volume to be available", func() bool { return textAt(s.Get(ours), "status", "phase") == "Available" })
	assert.Equal(t, s.Namespace, textAt(s.Get(ours), "spec", "claimRef", "namespace"), "no other namespace may claim it")
}

func TestAKeptCRDThatConvertsThroughTheReleaseIsListedWithItsCure(t *testing.T) {
	s := scene.New(t)
	keep := "annotations: {" + keepAnnotation + "}"
	s.Install(s.NewChart(widgetDefinitionWith(s, keep) + gadgetDefinition(s, keep) + serviceNamed("converter")))
	for definition, service := range map[string]string{widgetCRD(s): "converter", gadgetCRD(s): "someone-elses"} {
		s.Patch(definition, "{spec: {conversion: {strategy: Webhook, webhook: "+
			"{conversionReviewVersions: [v1], clientConfig: {service: {namespace: $NAMESPACE, name: "+service+"}}}}}}")
	}

	result := s.Uninstall().Exits(0).Warns(widgetCRD(s) + " stays, but its conversion webhook goes")
	require.Len(t, result.Warnings(), 1)
	_, cure, _ := strings.Cut(result.Warnings()[0], "run: ")
	s.Paste(cure).Exits(0)
	assert.Equal(t, "None", textAt(s.Get(widgetCRD(s)), "spec", "conversion", "strategy"))
	s.Delete(widgetCRD(s), "Background")
	s.Delete(gadgetCRD(s), "Background")
}

func TestAClaimThatOutlivesItsPasswordIsWarnedOf(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(databaseUsing("login") + secretWith("login", "") + secretWith("unrelated", "")))
	bind(s, databaseClaim)
	s.Settle(1)
	assert.Empty(t, s.Uninstall("--dry-run").Exits(0).Warnings())

	s.Patch(databaseClaim, "{metadata: {annotations: {"+keepAnnotation+"}}}")
	warnings := s.Uninstall("--delete-data").Exits(0).Warns(databaseClaim, "Secret/login", "new password").Warnings()
	assert.NotContains(t, strings.Join(warnings, "\n"), "unrelated")
}
