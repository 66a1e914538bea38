package spec

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// pointerFields are the fields that name another object. Each is the end of a path, at any depth and
// with the list indexes left out, so a row also covers the custom resources that embed a pod's volumes
// or containers. The first row that fits counts.
var pointerFields = []struct {
	path    string
	kind    kube.Kind
	useOnly bool
}{
	// Volumes.
	{path: ".secretName", kind: kube.Secret},
	{path: ".sources.secret.name", kind: kube.Secret},
	{path: ".configMap.name", kind: kube.ConfigMap},
	{path: ".claimName", kind: kube.Claim},
	// The environment.
	{path: ".secretKeyRef.name", kind: kube.Secret},
	{path: ".configMapKeyRef.name", kind: kube.ConfigMap},
	{path: ".envFrom.secretRef.name", kind: kube.Secret},
	{path: ".envFrom.configMapRef.name", kind: kube.ConfigMap},

	// What an object uses, but would not have had made.
	{path: "ecretRef.name", kind: kube.Secret, useOnly: true}, // secretRef, and tokenSecretRef and its like
	{path: "ecret.name", kind: kube.Secret, useOnly: true},
	{path: "ecrets.name", kind: kube.Secret, useOnly: true}, // imagePullSecrets, and a ServiceAccount's secrets
	{path: ".secrets", kind: kube.Secret, useOnly: true},
	{path: ".certificateRefs.name", kind: kube.Secret, useOnly: true},
	{path: "onfigMapRef.name", kind: kube.ConfigMap, useOnly: true},
	{path: ".configMaps", kind: kube.ConfigMap, useOnly: true},
	{path: ".service.name", kind: kube.Service, useOnly: true},
	{path: ".serviceName", kind: kube.Service, useOnly: true},
	{path: ".backendRefs.name", kind: kube.Service, useOnly: true},
	{path: ".serviceAccountName", kind: kube.ServiceAccount, useOnly: true},
	{path: ".volumeName", kind: kube.Volume, useOnly: true},
	{path: ".storageClassName", kind: kube.StorageClass, useOnly: true},
	{path: ".priorityClassName", kind: kube.PriorityClass, useOnly: true},
	{path: ".runtimeClassName", kind: kube.RuntimeClass, useOnly: true},
	{path: ".ingressClassName", kind: kube.IngressClass, useOnly: true},
}

// ignoredFields are the top-level fields that say nothing of what an object needs.
var ignoredFields = []string{"metadata", "status", "data", "stringData"}

func readFields(s *kube.Spec, object *unstructured.Unstructured) {
	for _, key := range slices.Sorted(maps.Keys(object.Object)) {
		if !slices.Contains(ignoredFields, key) {
			visit(s, "."+key, object.Object[key], object.Object)
		}
	}
}

// visit walks decoded JSON, which has no other type. parent is the nearest object around the value.
func visit(s *kube.Spec, path string, value any, parent map[string]any) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			visit(s, path+"."+key, value[key], value)
		}
	case []any:
		for _, item := range value {
			visit(s, path, item, parent)
		}
	case string:
		namespace, _ := parent["namespace"].(string)
		readField(s, path, value, namespace)
	}
}

func readField(s *kube.Spec, path, value, namespace string) {
	switch {
	case strings.HasSuffix(path, "ontainers.args"), strings.HasSuffix(path, "ontainers.command"):
		readWords(s, value)
		addFolded(&s.Arguments, value)
		return
	case strings.HasSuffix(path, "ontainers.image"), strings.HasSuffix(path, "ontainers.env.name"):
		addFolded(&s.Programs, value)
		return
	case strings.HasSuffix(path, ".csi.driver"):
		s.Drivers = append(s.Drivers, value)
		return
	}
	for _, field := range pointerFields {
		if strings.HasSuffix(path, field.path) {
			pointer := kube.Pointer{Ref: kube.Ref{Kind: field.kind, Namespace: namespace, Name: value}, UseOnly: field.useOnly}
			if objectName.MatchString(value) && !slices.Contains(s.Pointers, pointer) {
				s.Pointers = append(s.Pointers, pointer)
			}
			return
		}
	}
}

func addFolded(list *string, text string) {
	if folded := kube.Fold(text); !strings.Contains(*list, folded) {
		*list += folded + " "
	}
}

const (
	namePattern      = `[a-z0-9](?:[-.a-z0-9]{0,251}[a-z0-9])?`
	namespacePattern = `[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?`
)

var (
	objectName = regexp.MustCompile(`^` + namePattern + `$`)
	// A variable before the slash, as in $(POD_NAMESPACE)/name, is taken for the pod's own namespace.
	wordPattern = regexp.MustCompile(`^(?:(` + namespacePattern + `)/|\$[({]?\w+[)}]?/)?(` + namePattern + `)$`)
	// kindPrefix is how kubectl is told the kind, as in `kubectl wait job/migrate`.
	kindPrefix = regexp.MustCompile(`^(?i:jobs?|leases?)(?:\.[a-z0-9.]+)?/`)
)

// readWords splits at what parts a flag from its value, the items of a list, and the words of a shell script.
func readWords(s *kube.Spec, argument string) {
	for field := range strings.FieldsFuncSeq(argument, func(char rune) bool { return strings.ContainsRune("=,; \t\r\n\"'", char) }) {
		for _, field := range slices.Compact([]string{field, kindPrefix.ReplaceAllString(field, "")}) {
			if match := wordPattern.FindStringSubmatch(field); match != nil {
				if word := kube.NewWord(match[1], match[2]); !slices.Contains(s.Words, word) {
					s.Words = append(s.Words, word)
				}
			}
		}
	}
}

// CouldBeName reports whether the text could be an object's name, alone or as namespace/name.
func CouldBeName(text string) bool { return len(text) <= 63+1+253 && wordPattern.MatchString(text) }

// statusNames leaves out the conditions, whose words are of another sort.
func statusNames(object *unstructured.Unstructured) (names []string) {
	for queue := []any{object.Object["status"]}; len(queue) > 0; queue = queue[1:] {
		switch value := queue[0].(type) {
		case map[string]any:
			for key, field := range value {
				if key != "conditions" {
					queue = append(queue, field)
				}
			}
		case []any:
			queue = append(queue, value...)
		case string:
			if CouldBeName(value) {
				names = append(names, value)
			}
		}
	}
	return names
}
