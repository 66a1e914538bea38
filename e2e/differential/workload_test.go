package differential

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// use is a reference from a pod, a pod template or a binding to another object.
type use struct {
	ref
	as purpose
}

func (u use) String() string { return fmt.Sprintf("%s/%s as %s", u.kind, u.name, u.as) }

// purpose is the field in which an object is named.
type purpose string

const (
	volume           purpose = "volume"
	environment      purpose = "environment"
	pullSecret       purpose = "pull secret"
	account          purpose = "account"
	awaitedJob       purpose = "the Job that its arguments name"
	roleOfBinding    purpose = "role"
	subjectOfBinding purpose = "subject"
)

// variant sets a workload apart from the usual one, which has one replica and whose claims outlive it.
type variant string

const (
	noReplicas       variant = "no-replicas"
	disposableClaims variant = "when-deleted-delete"
	ephemeralVolume  variant = "ephemeral-volume"
)

// variantLabel is on a workload and on all that controllers make for it, so that a snapshot shows what they still owe.
const variantLabel = "test.example.com/variant"

// workload is what an object that has pods runs and refers to. A binding has only the uses.
type workload struct {
	// image is "app" if it is empty.
	image   string
	uses    []use
	variant variant
}

func (b blueprint) selector() map[string]string {
	selector := map[string]string{"app": b.name}
	for _, label := range []string{instanceLabel, variantLabel} {
		if value := b.labels[label]; value != "" {
			selector[label] = value
		}
	}
	return selector
}

func (b blueprint) replicatedPods() string {
	replicas := 1
	if b.variant == noReplicas {
		replicas = 0
	}
	return fmt.Sprintf("replicas: %d, selector: {matchLabels: %[2]s}, template: {metadata: {labels: %[2]s}, spec: {%s}}",
		replicas, inline(b.selector()), b.podSpec())
}

func (b blueprint) jobSpec() string {
	return "{backoffLimit: 0, template: {spec: {restartPolicy: Never, " + b.podSpec() + "}}}"
}

func (w workload) podSpec() string {
	var volumes, variables, pullSecrets, arguments, fields []string
	for i, u := range w.uses {
		switch u.as {
		case volume:
			source := map[kind]string{secret: "secret: {secretName", configMap: "configMap: {name", claim: "persistentVolumeClaim: {claimName"}[u.kind]
			volumes = append(volumes, fmt.Sprintf("{name: v%d, %s: %s}}", i, source, u.name))
		case environment:
			source := map[kind]string{secret: "secretKeyRef", configMap: "configMapKeyRef"}[u.kind]
			variables = append(variables, fmt.Sprintf("{name: V%d, valueFrom: {%s: {name: %s, key: key}}}", i, source, u.name))
		case pullSecret:
			pullSecrets = append(pullSecrets, "{name: "+u.name+"}")
		case awaitedJob:
			arguments = append(arguments, "job", u.name)
		case account:
			fields = append(fields, "serviceAccountName: "+u.name)
		}
	}
	if w.variant == ephemeralVolume {
		volumes = append(volumes, "{name: scratch, ephemeral: {volumeClaimTemplate: {spec: "+claimSpec+"}}}")
	}
	list := func(items []string) string { return "[" + strings.Join(items, ", ") + "]" }
	container := fmt.Sprintf("{name: main, image: %q, args: %s, env: %s}", cmp.Or(w.image, "app"), list(arguments), list(variables))
	return strings.Join(append(fields, "containers: ["+container+"]", "volumes: "+list(volumes), "imagePullSecrets: "+list(pullSecrets)), ", ")
}

func (w workload) hasAccount() bool {
	return slices.ContainsFunc(w.uses, func(u use) bool { return u.as == account })
}

// withEntry returns a copy of the labels that has one more.
func withEntry(labels map[string]string, key, value string) map[string]string {
	copied := map[string]string{key: value}
	maps.Copy(copied, labels)
	return copied
}
