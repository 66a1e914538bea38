package node

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// The guest's network holds the Services in 10.96.0.0/24 and the pods in 10.96.1.0/24. The files in guest/ repeat it.
const (
	guestNetwork = "net=10.96.0.0/16,dns=10.96.255.3,host=" + HostAddress + ",dhcpstart=" + guestAddress
	guestAddress = "10.96.255.15"
	// HostAddress is where a guest without restrictions would find the host's loopback.
	HostAddress = "10.96.255.2"
)

func (p parts) kernelRelease() (string, error) {
	releases, err := os.ReadDir(p.host.path("lib/modules"))
	if err != nil || len(releases) != 1 {
		return "", fmt.Errorf("%s should hold one kernel; remove its parent folder to have it fetched again", p.host)
	}
	return releases[0].Name(), nil
}

func (n *Node) qemuCommand() (*exec.Cmd, error) {
	kernel, err := n.parts.kernelRelease()
	if err != nil {
		return nil, err
	}
	server, err := url.Parse(n.cluster.Config().Host)
	if err != nil {
		return nil, err
	}
	ports, err := lab.FreePorts(1)
	if err != nil {
		return nil, err
	}
	kubeletPort := ports[0]
	// A link keeps the cache's path, which may hold a comma or a space, out of qemu's options.
	if err := os.Symlink(n.parts.guest.path("bin/busybox"), n.path("busybox")); err != nil {
		return nil, err
	}
	network := []string{
		"user,id=net,ipv6=off", guestNetwork,
		"restrict=on", // no packet leaves the guest but by the two forwards
		// Without a command, the forward would carry only one connection.
		fmt.Sprintf("guestfwd=tcp:%s:443-cmd:./busybox nc %s %s", lab.GuestAPIServer, server.Hostname(), server.Port()),
		// The API server reads logs from the port that the kubelet reports, so both ends have the same.
		fmt.Sprintf("hostfwd=tcp:127.0.0.1:%s-%s:%s", kubeletPort, guestAddress, kubeletPort),
	}
	host := n.parts.host
	cmd := host.command("usr/bin/qemu-system-x86_64",
		"-L", host.path("usr/share/qemu"), "-L", host.path("usr/share/seabios"),
		"-nodefaults", "-no-user-config", "-no-reboot", "-display", "none", "-serial", "stdio",
		"-accel", "tcg", "-smp", "1", "-m", "2048",
		"-kernel", host.path("boot/vmlinuz-"+kernel),
		"-append", "console=ttyS0 quiet panic=-1 mitigations=off root=/dev/nvme0n1 rootwait rw init=/init KUBELET_PORT="+kubeletPort,
		// NVMe is the one disk that this kernel can boot from without an initramfs.
		"-drive", "id=disk,if=none,format=raw,cache=unsafe,file="+diskFile, "-device", "nvme,drive=disk,serial=root",
		"-netdev", strings.Join(network, ","), "-device", "virtio-net-pci,netdev=net,romfile=",
	)
	cmd.Dir, cmd.Env = n.dir, []string{"QEMU_MODULE_DIR=" + host.path("usr/lib/x86_64-linux-gnu/qemu")}
	return cmd, nil
}
