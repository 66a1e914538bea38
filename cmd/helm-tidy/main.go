// Command helm-tidy is the helm tidy plugin and its post-renderer.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/helm-tidy/helm-tidy/internal/escape"
)

// exitCode ends the process with that status, after the command has printed all that it has to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills at once

	cmd, err := newRootCommand().ExecuteContextC(ctx)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if err == nil {
		return 0
	}
	message := escape.Error(explainFlagError(cmd, err))
	if cmd.CalledAs() == "" { // the command is unknown, and cobra has put its suggestions on lines of their own
		message = escape.Lines(err.Error())
	}
	fmt.Fprintln(os.Stderr, "Error:", message)
	return 1
}
