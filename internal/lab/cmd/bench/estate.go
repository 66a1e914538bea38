package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	helm "helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An estate is many releases, written as records only: installing thousands with Helm would take hours.

const (
	releasesPerNamespace = 10
	revisions            = 10
	componentsPerRelease = 4 // each a Deployment, a Service, a ConfigMap and a ServiceAccount
)

func estateNamespace(release int) string {
	return fmt.Sprintf("estate%d", release/releasesPerNamespace)
}
func estateRelease(release int) string { return fmt.Sprintf("app%d", release) }

// growEstate adds releases until it has made that many.
func (b *bench) growEstate(ctx context.Context, to int) error {
	from := b.estate
	b.estate = to
	for release := from; release < to; release += releasesPerNamespace {
		if err := b.createNamespace(ctx, estateNamespace(release)); err != nil {
			return err
		}
	}
	return concurrently(8, to-from, func(i int) error {
		for revision := 1; revision <= revisions; revision++ {
			status := helm.StatusSuperseded
			if revision == revisions {
				status = helm.StatusDeployed
			}
			if err := b.storeRecord(ctx, estateRecord(estateNamespace(from+i), from+i, revision, status, componentsPerRelease)); err != nil {
				return err
			}
		}
		return nil
	})
}

// estateRecord has a hook, the chart's templates, and four objects for each component, which come to about 11 kB of JSON.
func estateRecord(namespace string, release, revision int, status helm.Status, components int) *helm.Release {
	name, now := estateRelease(release), helmtime.Time{Time: time.Now()}
	var manifest strings.Builder
	for component := range components {
		fmt.Fprintf(&manifest, componentTemplate, fmt.Sprintf("%s-part%d", name, component), name, revision, strings.Repeat("    setting: value\n", 100))
	}
	return &helm.Release{
		Name: name, Namespace: namespace, Version: revision, Manifest: manifest.String(),
		Info: &helm.Info{Status: status, FirstDeployed: now, LastDeployed: now},
		Chart: &chart.Chart{
			Metadata:  &chart.Metadata{Name: "application", Version: "1.0.0", APIVersion: "v2"},
			Templates: []*chart.File{{Name: "templates/all.yaml", Data: []byte(manifest.String())}},
		},
		Hooks: []*helm.Hook{{
			Name: name + "-hooks", Kind: "ServiceAccount", Manifest: estateHook(release), Events: []helm.HookEvent{helm.HookPreInstall},
			LastRun: helm.HookExecution{Phase: helm.HookPhaseSucceeded},
		}},
	}
}

func estateHook(release int) string {
	return "{apiVersion: v1, kind: ServiceAccount, metadata: {name: " + estateRelease(release) + "-hooks, annotations: {helm.sh/hook: pre-install}}}"
}

const componentTemplate = `---
apiVersion: v1
kind: ServiceAccount
metadata: {name: %[1]s, labels: {app.kubernetes.io/instance: %[2]s}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: %[1]s, labels: {app.kubernetes.io/instance: %[2]s}}
data:
  settings.yaml: |
%[4]s---
apiVersion: v1
kind: Service
metadata: {name: %[1]s, labels: {app.kubernetes.io/instance: %[2]s}}
spec: {selector: {app: %[1]s}, ports: [{name: http, port: 80, targetPort: http}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, labels: {app.kubernetes.io/instance: %[2]s}}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s, app.kubernetes.io/instance: %[2]s}}
    spec:
      serviceAccountName: %[1]s
      volumes: [{name: settings, configMap: {name: %[1]s}}]
      containers:
        - name: main
          image: "app:1.%[3]d"
          args: [serve, --config=/etc/app/settings.yaml, --log-level=info]
          env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: %[2]s-login, key: password}}}]
          ports: [{name: http, containerPort: 8080}]
          readinessProbe: {httpGet: {path: /ready, port: http}}
          resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}
          volumeMounts: [{name: settings, mountPath: /etc/app}]
`

func (b *bench) storeRecord(ctx context.Context, release *helm.Release) error {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	if err := json.NewEncoder(compressor).Encode(release); err != nil {
		return err
	}
	if err := compressor.Close(); err != nil {
		return err
	}
	_, err := b.Cluster.Client.CoreV1().Secrets(release.Namespace).Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Name:   fmt.Sprintf("sh.helm.release.v1.%s.v%d", release.Name, release.Version),
			Labels: map[string]string{"owner": "helm", "name": release.Name, "status": release.Info.Status.String(), "version": strconv.Itoa(release.Version)},
		},
		Type: "helm.sh/release.v1", Data: map[string][]byte{"release": base64.StdEncoding.AppendEncode(nil, packed.Bytes())},
	}, metav1.CreateOptions{FieldManager: "helm"})
	return err
}
