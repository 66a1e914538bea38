package verify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/redact"
)

// helm runs Helm for one release, whose namespace has the same name.
type helm struct {
	Options
	name    string
	flags   []string
	scratch string
	// secrets are the values of the Secrets that have been rendered so far.
	secrets []string
}

// prepare checks the options. The result must be closed.
func (o Options) prepare(name string) (*helm, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "helm-tidy-")
	if err != nil {
		return nil, err
	}
	h := &helm{Options: o, name: name, scratch: scratch}
	for i, file := range o.Helm.ValueFiles {
		if file, err = h.rereadable(file, i); err != nil {
			h.close()
			return nil, fmt.Errorf("reading the values: %w", err)
		}
		h.flags = append(h.flags, "--values="+file)
	}
	h.flags = append(h.flags, o.Helm.Flags...)
	return h, nil
}

func (h *helm) close() { _ = os.RemoveAll(h.scratch) }

// rereadable copies a value file that is a pipe, because Helm is run several times.
func (h *helm) rereadable(file string, number int) (_ string, err error) {
	var values []byte
	if file == "-" {
		values, err = io.ReadAll(h.Helm.Stdin)
	} else if info, statErr := os.Stat(file); statErr == nil && info.Mode()&os.ModeNamedPipe != 0 {
		values, err = os.ReadFile(file)
	} else {
		return file, nil
	}
	saved := filepath.Join(h.scratch, "values-"+strconv.Itoa(number)+".yaml")
	return saved, errors.Join(err, os.WriteFile(saved, values, 0o600))
}

// timeToStop is what an interrupted Helm gets to mark its release as failed.
const timeToStop = 30 * time.Second

func (h *helm) run(ctx context.Context, verb string, chart Chart, flags ...string) (string, error) {
	if chart.Version != "" {
		flags = append(slices.Clip(flags), "--version="+chart.Version)
	}
	cmd := exec.CommandContext(ctx, h.Helm.Path, slices.Concat([]string{verb, "--namespace=" + h.name}, flags, h.flags, []string{"--", h.name, chart.Ref})...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, timeToStop
	// Records that are Secrets go with the namespace.
	cmd.Env = slices.Concat(os.Environ(), h.Helm.Env, []string{"HELM_DRIVER=secret"})
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch _, message, said := strings.Cut("\n"+stderr.String(), "\nError: "); {
	case err == nil:
		return string(out), nil
	case ctx.Err() != nil:
		return "", errInterrupted
	case said:
		return "", fmt.Errorf("helm %s %s: %s", verb, chart.Ref, h.redacted(message))
	}
	return "", fmt.Errorf("helm %s %s: %w: %s", verb, chart.Ref, err, h.redacted(stderr.String()))
}

// redacted puts Helm's message on one line, without the manifests' content.
func (h *helm) redacted(message string) string {
	return strings.Join(strings.Fields(redact.Values(redact.Message(message), h.secrets)), " ")
}

var errInterrupted = errors.New("interrupted")
