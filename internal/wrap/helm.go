package wrap

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// helm is the Helm that called the plugin, or else the one on the PATH.
type helm struct {
	path string
	// usesPlugins says that --post-renderer names a plugin, as from Helm 4 on, and not a program.
	usesPlugins bool
	grammar     grammar
}

// HelmPath finds the Helm that called the plugin, or else the one on the PATH.
func HelmPath() (string, error) {
	path, err := exec.LookPath(cmp.Or(os.Getenv("HELM_BIN"), "helm"))
	if err != nil {
		return "", fmt.Errorf("cannot find Helm; put it on the PATH or name it in HELM_BIN: %w", err)
	}
	return path, nil
}

func findHelm(ctx context.Context, verb Verb) (helm, error) {
	path, err := HelmPath()
	if err != nil {
		return helm{}, err
	}
	h := helm{path: path}
	var (
		asking        errgroup.Group
		version, help []byte
	)
	asking.Go(func() (err error) { version, err = h.output(ctx, "version", "--short"); return err })
	asking.Go(func() (err error) { help, err = h.output(ctx, string(verb), "--help"); return err })
	if err := asking.Wait(); err != nil {
		return helm{}, err
	}
	h.usesPlugins = !strings.HasPrefix(strings.TrimPrefix(string(version), "v"), "3.")
	h.grammar = grammarOf(string(help))
	if !h.grammar.takesValue[postRendererFlag] {
		return helm{}, fmt.Errorf("`%s %s` has no --post-renderer flag; Helm 3 or 4 is needed", path, verb)
	}
	return h, nil
}

func (h helm) output(ctx context.Context, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, h.path, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w: %s", h.path, args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// runToEnd passes signals on and waits, because an interrupted Helm still has to mark the release as failed. It
// returns the exit status as a shell would.
func runToEnd(cmd *exec.Cmd) (int, error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case received := <-signals:
			_ = cmd.Process.Signal(received) // Helm has just ended, or this is Windows and the console has told it
		case err := <-done:
			if errors.Is(err, exec.ErrWaitDelay) { // Helm itself has succeeded
				return 0, nil
			}
			exit, exited := errors.AsType[*exec.ExitError](err)
			if !exited {
				return 0, err
			}
			if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return 128 + int(status.Signal()), nil
			}
			return exit.ExitCode(), nil
		}
	}
}
