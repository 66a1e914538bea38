//go:build linux || darwin

package lab

import (
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// processGroup is led by a shell that kills the group when its input closes, as it does however this program ends.
// Linux's parent-death signal would miss grandchildren, and macOS has none. The leader also keeps the group's ID from
// being reused while it may still be signalled.
type processGroup struct {
	mu     sync.Mutex
	leader *exec.Cmd // nil once the group has ended
	input  io.Closer
}

func startInNewGroup(cmd *exec.Cmd) (*processGroup, error) {
	leader := exec.Command("/bin/sh", "-c", `trap '' INT; read -r _; kill -s KILL 0`)
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := leader.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	group := &processGroup{leader: leader, input: input}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	if err := cmd.Start(); err != nil {
		group.end()
		return nil, err
	}
	return group, nil
}

func (g *processGroup) signal(signal syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.leader != nil {
		_ = syscall.Kill(-g.leader.Process.Pid, signal) // fails only if no member is left
	}
}

func (g *processGroup) end() {
	g.signal(syscall.SIGKILL)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.leader != nil {
		_ = g.input.Close()
		_ = g.leader.Wait() // reports the kill
		g.leader = nil
	}
}
