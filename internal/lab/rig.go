package lab

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// Rig is a control plane, and a Helm of its own that has the checkout's plugin.
type Rig struct {
	Checkout Checkout
	Helm     Helm
	Cluster  *Cluster
	// Dir is for scratch files, and goes with the rig.
	Dir string
}

// StartRig builds the plugin and starts the cluster. The caller must Stop the rig.
func StartRig(ctx context.Context, options ClusterOptions) (*Rig, error) {
	checkout, err := FindCheckout()
	if err != nil {
		return nil, err
	}
	r := &Rig{Checkout: checkout}
	if r.Dir, err = os.MkdirTemp("", "tidy-lab-"); err != nil {
		return nil, err
	}
	if err := r.start(ctx, options); err != nil {
		return nil, errors.Join(err, os.RemoveAll(r.Dir))
	}
	return r, nil
}

func (r *Rig) start(ctx context.Context, options ClusterOptions) (err error) {
	if r.Helm, err = NewHelm(ctx, Helm3, r.Dir); err != nil {
		return err
	}
	if err := r.Checkout.StagePlugin(ctx, r.plugin()); err != nil {
		return err
	}
	if err := RunQuietly(ctx, r.Helm.Command("plugin", "install", r.plugin())); err != nil {
		return err
	}
	r.Cluster, err = StartCluster(ctx, options)
	return err
}

func (r *Rig) plugin() string { return filepath.Join(r.Dir, "tidy") }

// Binary returns the path of helm-tidy.
func (r *Rig) Binary() string { return filepath.Join(r.plugin(), "bin", "helm-tidy") }

// Kubeconfig writes a kubeconfig for the account, and returns its path.
func (r *Rig) Kubeconfig(account Account) (string, error) {
	path := filepath.Join(r.Dir, "kubeconfig-"+account.User)
	return path, account.WriteKubeconfig(path)
}

// Stop ends the cluster, and removes every file.
func (r *Rig) Stop() error { return errors.Join(r.Cluster.Stop(), os.RemoveAll(r.Dir)) }
