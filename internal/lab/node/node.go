// Package node joins a real kubelet and containerd to a lab cluster. They run inside a guest that qemu emulates, never
// on the host, and the guest can reach nothing but the cluster's API server.
package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

const (
	// Name is the node's name, by which the API server finds the kubelet's forwarded port.
	Name = "localhost"
	// ShellImage is on every node. It runs its one argument as a script of BusyBox's shell.
	ShellImage = "shell:local"

	diskFile    = "disk.img"
	consoleFile = "console.log"
	bootTimeout = 5 * time.Minute
)

// Node is a running guest.
type Node struct {
	cluster *lab.Cluster
	parts   parts
	dir     string
	qemu    *lab.Process
}

// Start returns once pods can be scheduled. The cluster must have the option RealNode. The node cannot pull, so it has
// only ShellImage and the images in the archives. The caller must Stop it.
func Start(ctx context.Context, cluster *lab.Cluster, imageArchives ...string) (*Node, error) {
	parts, err := fetchParts(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "tidy-node-")
	if err != nil {
		return nil, err
	}
	n := &Node{cluster: cluster, parts: parts, dir: dir}
	if err := n.boot(ctx, imageArchives); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the node: %w", err), n.Stop())
	}
	return n, nil
}

// CutPower ends the guest at once. The control plane notices only when the heartbeats have stayed away.
func (n *Node) CutPower() {
	if n.qemu != nil {
		n.qemu.Kill()
	}
}

// Stop ends the guest and removes its files.
func (n *Node) Stop() error {
	n.CutPower()
	return os.RemoveAll(n.dir)
}

// Ready reports whether the control plane takes the node for healthy.
func (n *Node) Ready(ctx context.Context) bool {
	node, err := n.cluster.Client.CoreV1().Nodes().Get(ctx, Name, metav1.GetOptions{})
	return err == nil && len(node.Spec.Taints) == 0 && slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

func (n *Node) boot(ctx context.Context, imageArchives []string) error {
	if err := n.writeDisk(ctx, imageArchives); err != nil {
		return fmt.Errorf("writing its disk: %w", err)
	}
	cmd, err := n.qemuCommand()
	if err != nil {
		return err
	}
	console, err := os.Create(n.path(consoleFile))
	if err != nil {
		return err
	}
	defer console.Close()
	cmd.Stdout, cmd.Stderr = console, console
	if n.qemu, err = lab.Start(cmd); err != nil {
		return err
	}
	return n.awaitReady(ctx)
}

func (n *Node) awaitReady(ctx context.Context) error {
	err := wait.PollUntilContextTimeout(ctx, 500*time.Millisecond, bootTimeout, true, func(ctx context.Context) (bool, error) {
		if n.qemu.Exited() {
			return false, errors.New("qemu exited")
		}
		return n.Ready(ctx), nil
	})
	if err == nil {
		return nil
	}
	console, readErr := os.ReadFile(n.path(consoleFile))
	lines := strings.Split(strings.TrimSpace(string(console)), "\n")
	return fmt.Errorf("it did not become Ready: %w\nIts console ends:\n%s", errors.Join(err, readErr), strings.Join(lines[max(0, len(lines)-40):], "\n"))
}

func (n *Node) path(name string) string { return filepath.Join(n.dir, name) }
