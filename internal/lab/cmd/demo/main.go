// Command demo uninstalls one chart twice on a cluster without a garbage collector: with Helm, then with helm tidy.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

func main() {
	// SIGPIPE too, or `scripts/demo | head` would end the program before it has cleaned up.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx)
	interrupted := ctx.Err() != nil
	stop()
	switch {
	case interrupted:
		fmt.Fprintln(os.Stderr, "\nInterrupted. The cluster and its files are gone.")
		os.Exit(130)
	case err != nil:
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	checkout, err := lab.FindCheckout()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "tidy-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	fmt.Printf("Building the plugin, and installing it into a throwaway Helm %s.\n", lab.Helm3)
	helm, err := lab.NewHelm(ctx, lab.Helm3, dir)
	if err != nil {
		return err
	}
	plugin := filepath.Join(dir, "tidy")
	if err := checkout.StagePlugin(ctx, plugin); err != nil {
		return err
	}
	if err := lab.RunQuietly(ctx, helm.Command("plugin", "install", plugin)); err != nil {
		return err
	}

	fmt.Printf("Starting Kubernetes %s on loopback, with its garbage collector off.\n", lab.Kubernetes134)
	cluster, err := lab.StartCluster(ctx, lab.ClusterOptions{Kubernetes: lab.Kubernetes134, CollectorOff: true, Unthrottled: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	kubelet, err := cluster.StartKubelet(ctx)
	if err != nil {
		return err
	}
	defer kubelet.Stop()
	admin, err := cluster.NewAdmin()
	if err != nil {
		return err
	}
	kubeconfig := filepath.Join(dir, "kubeconfig")
	if err := admin.WriteKubeconfig(kubeconfig); err != nil {
		return err
	}
	return show{checkout: checkout, helm: helm, kubeconfig: kubeconfig, cluster: cluster}.play(ctx)
}
