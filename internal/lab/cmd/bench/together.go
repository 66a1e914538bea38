package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	helm "helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// withRBAC is the manifest of one release, by its name.
var withRBAC = []string{
	`{apiVersion: v1, kind: ServiceAccount, metadata: {name: %[1]s}}`,
	`{apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s}, data: {key: value}}`,
	`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %[1]s}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [get]}]}`,
	`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s},
	  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %[1]s}, subjects: [{kind: ServiceAccount, name: %[1]s}]}`,
	`{apiVersion: v1, kind: Service, metadata: {name: %[1]s}, spec: {clusterIP: None, selector: {app: %[1]s}, ports: [{port: 80}]}}`,
	`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {selector: {matchLabels: {app: %[1]s}},
	  template: {metadata: {labels: {app: %[1]s}}, spec: {serviceAccountName: %[1]s, containers: [{name: main, image: app}]}}}}`,
}

const setupHook = `{apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s-setup, annotations: {helm.sh/hook: pre-install}}}`

// together measures how the cost of one call grows with its releases, when all are in one namespace.
func (b *bench) together(ctx context.Context) error {
	fmt.Print("\n## Releases with a hook and RBAC, in one namespace\n\n| Releases | Command ends, s | CPU, s | Requests | Peak MB |\n|--:|--:|--:|--:|--:|\n")
	for _, count := range []int{crowdSize / 10, crowdSize} {
		namespace := fmt.Sprintf("together%d", count)
		err := firstError(
			func() error { return b.createNamespace(ctx, namespace) },
			func() error {
				return concurrently(4, count, func(i int) error { return b.installDirectly(ctx, namespace, estateRelease(i)) })
			},
			func() error { return b.settle(ctx, namespace, count) })
		if err != nil {
			return err
		}
		m, err := b.timePlugin(ctx, "uninstall", "-n", namespace, "--all")
		if err != nil {
			return err
		}
		fmt.Printf("| %d | %.2f | %.2f | %d | %d |\n", count, m.time.Seconds(), m.cpu.Seconds(), m.requests, m.peakMB)
	}
	return nil
}

// installDirectly writes what Helm would, in a fraction of the time.
func (b *bench) installDirectly(ctx context.Context, namespace, name string) error {
	now, hook := helmtime.Time{Time: time.Now()}, fmt.Sprintf(setupHook, name)
	var documents []string
	for _, template := range withRBAC {
		documents = append(documents, strings.ReplaceAll(fmt.Sprintf(template, name), "\t", ""))
	}
	err := b.storeRecord(ctx, &helm.Release{
		Name: name, Namespace: namespace, Version: 1, Manifest: strings.Join(documents, "\n---\n"),
		Info:  &helm.Info{Status: helm.StatusDeployed, FirstDeployed: now, LastDeployed: now},
		Chart: &chart.Chart{Metadata: &chart.Metadata{Name: "application", Version: "1.0.0", APIVersion: "v2"}},
		Hooks: []*helm.Hook{{
			Name: name + "-setup", Kind: "ConfigMap", Manifest: hook, Events: []helm.HookEvent{helm.HookPreInstall},
			LastRun: helm.HookExecution{Phase: helm.HookPhaseSucceeded},
		}},
	})
	for _, document := range append(documents, hook) {
		var object unstructured.Unstructured
		if err := cmp.Or(err, yaml.Unmarshal([]byte(document), &object)); err != nil {
			return err
		}
		if document != hook {
			object.SetAnnotations(map[string]string{"meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": namespace})
		}
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind()) // the plurals of these kinds are regular
		_, err = b.dynamic.Resource(resource).Namespace(namespace).Create(ctx, &object, metav1.CreateOptions{FieldManager: "helm"})
	}
	return err
}
