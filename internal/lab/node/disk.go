package node

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/helm-tidy/helm-tidy/internal/image"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

//go:embed guest
var guestFiles embed.FS

// modules are loaded in this order, because the guest has no index of their dependencies.
var modules = []string{
	"drivers/virtio/virtio_ring", "drivers/virtio/virtio", "drivers/virtio/virtio_pci_modern_dev", "drivers/virtio/virtio_pci_legacy_dev",
	"drivers/virtio/virtio_pci", "net/core/failover", "drivers/net/net_failover", "drivers/net/virtio_net", "fs/overlayfs/overlay", "drivers/net/veth",
}

// writeDisk writes the guest's root file system, with the images that it imports when it boots.
func (n *Node) writeDisk(ctx context.Context, imageArchives []string) error {
	root := tree(n.path("root"))
	defer os.RemoveAll(string(root))
	own, err := fs.Sub(guestFiles, "guest")
	if err != nil {
		return err
	}
	// The copy also drops mount's setuid bit, which would take root's rights away if another user has unpacked it.
	if err := errors.Join(os.CopyFS(string(root), os.DirFS(string(n.parts.guest))), os.RemoveAll(root.path("etc/containerd"))); err != nil {
		return err
	}
	if err := errors.Join(os.CopyFS(string(root), own), os.Chmod(root.path("init"), 0o755), os.Mkdir(root.path("dev"), 0o755)); err != nil {
		return err
	}
	if err := errors.Join(n.addModules(root), n.addKubelet(ctx, root), addImages(root, imageArchives)); err != nil {
		return err
	}
	mke2fs := n.parts.host.command("sbin/mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-d", string(root), n.path(diskFile), "4G")
	mke2fs.Env = []string{"MKE2FS_CONFIG=" + n.parts.host.path("etc/mke2fs.conf")}
	return lab.RunQuietly(ctx, mke2fs)
}

func (n *Node) addModules(root tree) error {
	kernel, err := n.parts.kernelRelease()
	if err != nil {
		return err
	}
	for i, module := range modules {
		from := n.parts.host.path("lib/modules/" + kernel + "/kernel/" + module + ".ko")
		if err := copyFile(from, root.path(fmt.Sprintf("modules/%02d.ko", i))); err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) addKubelet(ctx context.Context, root tree) error {
	kubelet, err := n.cluster.Kubernetes().Tool().Program(ctx, "kubelet")
	if err != nil {
		return err
	}
	account, err := n.cluster.NewAdmin()
	if err != nil {
		return err
	}
	account.Server = "https://" + lab.GuestAPIServer
	return errors.Join(copyFile(kubelet, root.path("usr/bin/kubelet")), account.WriteKubeconfig(root.path("etc/kubernetes/kubeconfig")))
}

func addImages(root tree, archives []string) error {
	if err := os.Mkdir(root.path("images"), 0o755); err != nil {
		return err
	}
	for i, archive := range archives {
		if err := copyFile(archive, root.path(fmt.Sprintf("images/%d.tar", i))); err != nil {
			return err
		}
	}
	// With no arguments it sleeps, and so serves as the pause image too.
	shell, err := image.FromScratch(image.AMD64, v1.Config{Entrypoint: []string{"/busybox", "sh", "-c"}, Cmd: []string{"exec sleep 365d"}},
		image.File{Name: "busybox", Source: root.path("bin/busybox"), Mode: 0o755})
	if err != nil {
		return err
	}
	return tarball.WriteToFile(root.path("images/shell.tar"), name.MustParseReference(ShellImage), shell)
}

func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, content, 0o755))
}
