package main

import (
	"context"
	"fmt"
	"os"

	helm "helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	largeComponents = 25
	hookTemplate    = `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}-setup", annotations: {helm.sh/hook: pre-install}}}
`
)

// neighbours measures a plan that has to ask what the other releases list, because a hook bears no sign of whose it is.
func (b *bench) neighbours(ctx context.Context) error {
	fmt.Printf("\n## The plan of a small release with a hook, cache warm, median of 9\n\n| Work | Command ends, s | CPU, s | Requests |\n|---|--:|--:|--:|\n")
	namespace, err := b.installSmall(ctx, smallChart+hookTemplate, 1)
	if err != nil {
		return err
	}
	cache, err := os.MkdirTemp("", "helm-tidy-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cache)
	row := func(name string) (err error) {
		all := make([]measurement, 1+9)
		for i := 0; i < len(all) && err == nil; i++ {
			all[i], err = b.timeWithCache(ctx, cache, "uninstall", "app0", "-n", namespace, "--dry-run")
		}
		printCPU(name, median(all[1:]))
		return err
	}
	const home = "neighbours"
	return firstError(
		func() error { return row("On the empty cluster") },
		func() error { return b.createNamespace(ctx, home) },
		func() error {
			return concurrently(4, crowdSize, func(i int) error {
				return b.storeRecord(ctx, estateRecord(home, i, 1, helm.StatusDeployed, largeComponents))
			})
		},
		func() error {
			return row(fmt.Sprintf("Beside %d releases of %d objects", crowdSize, 4*largeComponents))
		},
		func() error {
			return b.Cluster.Client.CoreV1().Secrets(home).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{})
		},
		func() error { _, err := b.timePlugin(ctx, "uninstall", "app0", "-n", namespace); return err },
	)
}

func (b *bench) createNamespace(ctx context.Context, name string) error {
	_, err := b.create(ctx, namespaces, "", "{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}")
	return err
}
