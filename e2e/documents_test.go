package e2e

import (
	"fmt"
	"strings"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// Each function here returns one YAML document. Join them with + for NewChart or Create. A parameter called metadata
// is more fields for that mapping, in flow style, and may be empty.

func document(apiVersion, kind, name, metadata, body string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s, %s}\n%s\n", apiVersion, kind, name, metadata, body)
}

// configMapWith gives it data, because an object with no fields has no field manager to tell who made it.
func configMapWith(name, metadata string) string {
	return document("v1", "ConfigMap", name, metadata, "data: {key: value}")
}

func claimWith(name, metadata string) string {
	return document("v1", "PersistentVolumeClaim", name, metadata, "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
}

func widgetDefinitionWith(s *scene.Scene, metadata string) string {
	return document("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets."+s.Group, metadata,
		"spec: {group: "+s.Group+", scope: Namespaced, names: {kind: Widget, plural: widgets}, "+
			"versions: [{name: v1, served: true, storage: true, "+anySchema+"}]}")
}

// hookOn returns the metadata of a hook for those events, with more annotations.
func hookOn(events string, annotations ...string) string {
	return fmt.Sprintf("annotations: {helm.sh/hook: %q, %s}", events, strings.Join(annotations, ", "))
}

const (
	keepAnnotation  = "helm.sh/resource-policy: keep"
	deleteOnSuccess = "helm.sh/hook-delete-policy: hook-succeeded"
	deleteOnFailure = "helm.sh/hook-delete-policy: hook-failed"
)
