package lab

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"syscall"
)

// Process is a running command and all that it starts. None of them outlives this program, even if it is killed.
type Process struct {
	cmd   *exec.Cmd
	group *processGroup
	done  chan struct{}
	err   error
}

// Start starts cmd in a process group of its own, which a Ctrl-C at the terminal does not reach.
func Start(cmd *exec.Cmd) (*Process, error) {
	group, err := startInNewGroup(cmd)
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", cmd.Path, err)
	}
	p := &Process{cmd: cmd, group: group, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.err = cmd.Wait()
		group.end()
	}()
	return p, nil
}

// Wait returns what exec.Cmd.Wait does. If ctx ends first, it kills the process and returns the cause.
func (p *Process) Wait(ctx context.Context) error {
	select {
	case <-p.done:
		return p.err
	case <-ctx.Done():
		p.Kill()
		return context.Cause(ctx)
	}
}

// Terminate does what the kubelet does to stop a container.
func (p *Process) Terminate() { _ = p.cmd.Process.Signal(syscall.SIGTERM) } // it may have ended

// Interrupt does what Ctrl-C at a terminal would.
func (p *Process) Interrupt() { p.group.signal(syscall.SIGINT) }

// Kill ends the whole group, and returns when the command is gone.
func (p *Process) Kill() {
	p.group.end()
	<-p.done
}

// Exited reports whether the command has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Run starts cmd and waits for it.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	p, err := Start(cmd)
	if err != nil {
		return err
	}
	return p.Wait(ctx)
}

// RunQuietly is Run for a command whose output matters only if it fails, when the error holds it.
func RunQuietly(ctx context.Context, cmd *exec.Cmd) error {
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := Run(ctx, cmd); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, bytes.TrimSpace(output.Bytes()))
	}
	return nil
}
