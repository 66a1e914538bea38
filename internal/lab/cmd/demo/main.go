// Command demo uninstalls one chart three times on a cluster without a garbage collector: with Helm, with helm tidy, and
// with Helm while the watcher runs.
package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

func main() { lab.Main(run) }

func run(ctx context.Context) (err error) {
	fmt.Printf("Building the plugin, and installing it into a throwaway Helm %s.\n", lab.Helm3)
	fmt.Printf("Starting Kubernetes %s on loopback, with its garbage collector off.\n", lab.Kubernetes134)
	rig, err := lab.StartRig(ctx, lab.ClusterOptions{Kubernetes: lab.Kubernetes134, CollectorOff: true, Unthrottled: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rig.Stop()) }()
	kubelet, err := rig.Cluster.StartKubelet(ctx)
	if err != nil {
		return err
	}
	defer kubelet.Stop()
	admin, err := rig.Cluster.NewAdmin()
	if err != nil {
		return err
	}
	// In its default place under a throwaway HOME, so that the commands which tidy suggests need not name it.
	kubeconfig := filepath.Join(rig.Dir, ".kube", "config")
	if err := admin.WriteKubeconfig(kubeconfig); err != nil {
		return err
	}
	return show{Rig: rig, kubeconfig: kubeconfig}.play(ctx)
}
