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

func secretWith(name, metadata string) string {
	return document("v1", "Secret", name, metadata, "stringData: {password: correct-horse}")
}

func serviceNamed(name string) string {
	return document("v1", "Service", name, "", "spec: {clusterIP: None, ports: [{port: 80}]}")
}

// workloadWith returns a Deployment or DaemonSet. pod and container are more fields for those mappings, in flow style.
func workloadWith(kind, name, pod, container string) string {
	return document("apps/v1", kind, name, "", fmt.Sprintf("spec: {selector: {matchLabels: {app: %[1]s}}, "+
		"template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: main, image: app, %[3]s}], %[2]s}}}", name, pod, container))
}

// mountingSecrets returns the field of a pod that has those Secrets as volumes.
func mountingSecrets(names ...string) string {
	volumes := make([]string, len(names))
	for i, name := range names {
		volumes[i] = fmt.Sprintf("{name: %[1]s, secret: {secretName: %[1]s}}", name)
	}
	return "volumes: [" + strings.Join(volumes, ", ") + "]"
}

// asBot is the field of a pod that runs under the ServiceAccount of botThatManages.
const asBot = "serviceAccountName: bot"

// botThatManages returns the ServiceAccount bot, with every right on those resources in each of the namespaces.
func botThatManages(s *scene.Scene, group, resources string, namespaces ...string) string {
	const rbac = "rbac.authorization.k8s.io"
	documents := document("v1", "ServiceAccount", "bot", "", "")
	for _, namespace := range append(namespaces, s.Namespace) {
		documents += document(rbac+"/v1", "Role", "bot", "namespace: "+namespace,
			fmt.Sprintf(`rules: [{apiGroups: [%q], resources: [%s], verbs: ["*"]}]`, group, resources)) +
			document(rbac+"/v1", "RoleBinding", "bot", "namespace: "+namespace,
				"roleRef: {apiGroup: "+rbac+", kind: Role, name: bot}\nsubjects: [{kind: ServiceAccount, name: bot, namespace: "+s.Namespace+"}]")
	}
	return documents
}

func widgetWith(s *scene.Scene, name, metadata string) string {
	return document(s.Group+"/v1", "Widget", name, metadata, "")
}

// byHand is the field manager of an object that a person has created.
const byHand = "kubectl-create"

// mountingClaim returns the field of a pod that has that claim as a volume.
func mountingClaim(name string) string {
	return "volumes: [{name: data, persistentVolumeClaim: {claimName: " + name + "}}]"
}

// readingConfig returns the field of a container that takes its environment from that ConfigMap.
func readingConfig(name string) string { return "envFrom: [{configMapRef: {name: " + name + "}}]" }

// atZero scales a Deployment of workloadWith to no replicas.
func atZero(deployment string) string {
	return strings.Replace(deployment, "spec: {", "spec: {replicas: 0, ", 1)
}
