package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	crowdSize   = 300
	environment = 20
	smallChart  = `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}"}, data: {key: value}}
---
{apiVersion: v1, kind: Service, metadata: {name: "{{ .Release.Name }}"}, spec: {selector: {app: "{{ .Release.Name }}"}, ports: [{port: 80}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: "{{ .Release.Name }}"}
spec:
  selector: {matchLabels: {app: "{{ .Release.Name }}"}}
  template: {metadata: {labels: {app: "{{ .Release.Name }}"}}, spec: {containers: [{name: main, image: app}]}}
`
)

// crowd measures what other releases cost a small one, and what several releases cost in one call.
func (b *bench) crowd(ctx context.Context) error {
	fmt.Printf("\n## Small releases beside %d others of %d revisions, median of 5\n\n", crowdSize, revisions)
	fmt.Print("| Work | Command ends, s | CPU, s | Requests |\n|---|--:|--:|--:|\n")
	row := func(name string, releases int, flags ...string) func() error {
		return func() error {
			all := make([]measurement, 5)
			for i := range all {
				namespace, err := b.installSmall(ctx, smallChart, releases)
				if err != nil {
					return err
				}
				if all[i], err = b.timePlugin(ctx, append([]string{"uninstall", "-n", namespace}, flags...)...); err != nil {
					return err
				}
				if _, err = b.timePlugin(ctx, "uninstall", "-n", namespace, "--all"); err != nil {
					return err
				}
			}
			printCPU(name, median(all))
			return nil
		}
	}
	return firstError(
		row("A plan, on the empty cluster", 1, "app0", "--dry-run"),
		func() error { return b.growEstate(ctx, crowdSize) },
		row("A plan, beside the others", 1, "app0", "--dry-run"),
		row("Uninstalling one", 1, "app0"),
		row(fmt.Sprintf("Uninstalling %d with `--all`", environment), environment, "--all"),
	)
}

func printCPU(name string, m measurement) {
	fmt.Printf("| %s | %.2f | %.2f | %d |\n", name, m.time.Seconds(), m.cpu.Seconds(), m.requests)
}

// timePlugin runs the plugin without Helm, and with an empty cache, as in a new CI job.
func (b *bench) timePlugin(ctx context.Context, args ...string) (measurement, error) {
	cache, err := os.MkdirTemp("", "helm-tidy-bench-")
	if err != nil {
		return measurement{}, err
	}
	defer os.RemoveAll(cache)
	return b.timeWithCache(ctx, cache, args...)
}

func (b *bench) timeWithCache(ctx context.Context, cache string, args ...string) (measurement, error) {
	var peak int
	cmd := exec.CommandContext(ctx, b.Binary(), args...)
	m, err := b.measure(ctx, 0, func(kubeconfig string) (err error) {
		cmd.Env = append(withKubeconfig(cmd, b.Helm, kubeconfig).Env, "HELM_CACHE_HOME="+cache)
		peak, err = runForPeakMB(cmd, 0)
		return err
	})
	if err == nil {
		m.cpu, m.peakMB = cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime(), peak
	}
	return m, err
}

// installSmall installs app0, app1 and so on in a new namespace, and waits for their pods.
func (b *bench) installSmall(ctx context.Context, template string, releases int) (string, error) {
	b.namespaces++
	namespace := fmt.Sprintf("bench%d", b.namespaces)
	chart, err := os.MkdirTemp("", "helm-tidy-bench-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(chart)
	_, err = b.measure(ctx, 0, func(kubeconfig string) error {
		return firstError(
			func() error { return os.Mkdir(filepath.Join(chart, "templates"), 0o700) },
			func() error {
				return os.WriteFile(filepath.Join(chart, "templates", "all.yaml"), []byte(template), 0o600)
			},
			func() error {
				return os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: small, version: 1.0.0}"), 0o600)
			},
			func() error {
				return concurrently(1, releases, func(i int) error {
					return b.helm(ctx, kubeconfig, "install", fmt.Sprintf("app%d", i), chart, "-n", namespace, "--create-namespace")
				})
			})
	})
	if err != nil {
		return "", err
	}
	return namespace, b.settle(ctx, namespace, releases)
}

// chain measures an uninstall whose ConfigMap owns another, which owns another, and so on.
func (b *bench) chain(ctx context.Context) error {
	fmt.Print("\n## An owner chain, with `--gc-wait 0`\n\n| Depth | Command ends, s | CPU, s | Requests |\n|---|--:|--:|--:|\n")
	for _, depth := range []int{50, 500} {
		namespace, err := b.installSmall(ctx, smallChart, 1)
		if err != nil {
			return err
		}
		objects := b.Cluster.Client.CoreV1().ConfigMaps(namespace)
		owner, err := objects.Get(ctx, "app0", metav1.GetOptions{})
		for i := 0; i < depth && err == nil; i++ {
			owner.ObjectMeta = metav1.ObjectMeta{
				Name: fmt.Sprintf("link%d", i), OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: owner.Name, UID: owner.UID}},
			}
			owner, err = objects.Create(ctx, owner, metav1.CreateOptions{})
		}
		if err != nil {
			return err
		}
		m, err := b.timePlugin(ctx, "uninstall", "app0", "-n", namespace, "--gc-wait=0")
		if err != nil {
			return err
		}
		printCPU(fmt.Sprint(depth), m)
	}
	return nil
}
