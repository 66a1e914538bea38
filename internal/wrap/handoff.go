package wrap

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/postrender"
)

const (
	handoffVariable = "HELM_TIDY_HANDOFF"
	handoffFile     = "handoff.json"
	messagesFile    = "messages"
)

// Handoff is what the wrapper knows and the post-renderer needs.
type Handoff struct {
	Renderer postrender.Renderer
	// First is the user's own post-renderer. It runs before tidy's, so that what it adds is labelled too.
	First *program
	// Installed is empty unless an existing release is upgraded.
	Installed installed
}

// leave writes the handoff into the folder, and opens the file in which the post-renderer answers.
func (h *Handoff) leave(dir string) (*os.File, error) {
	text, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, handoffFile), text, 0o600); err != nil {
		return nil, err
	}
	return os.Create(filepath.Join(dir, messagesFile))
}

// Wrapped says whether this process is the post-renderer of a Helm that the wrapper started.
func Wrapped() bool { return os.Getenv(handoffVariable) != "" }

// PostRender does what the wrapper's handoff asks. It tells the wrapper of a failure itself, so the caller has only
// to exit with a status. The error is for when there is no wrapper to tell.
func PostRender(ctx context.Context, out io.Writer, in io.Reader) (ok bool, err error) {
	dir := os.Getenv(handoffVariable)
	// The user's post-renderer may be a script that calls this binary again.
	if err := os.Unsetenv(handoffVariable); err != nil {
		return false, err
	}
	text, err := os.ReadFile(filepath.Join(dir, handoffFile))
	if err != nil {
		return false, fmt.Errorf("%s is for helm tidy's own use: %w", handoffVariable, err)
	}
	var h Handoff
	if err := json.Unmarshal(text, &h); err != nil {
		return false, fmt.Errorf("reading %s: %w", handoffFile, err)
	}
	messages, err := os.OpenFile(filepath.Join(dir, messagesFile), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return false, err
	}
	defer func() { _ = messages.Close() }()

	if failure := h.render(ctx, out, messages, in); failure != nil {
		_, err := fmt.Fprintln(messages, "Error: post-rendering:", escape.Error(failure))
		return false, err
	}
	return true, nil
}

func (h *Handoff) render(ctx context.Context, out, messages io.Writer, in io.Reader) (err error) {
	if h.First != nil {
		if in, err = h.First.run(ctx, messages, in); err != nil {
			return err
		}
	}
	if len(h.Installed.GoneJobs)+len(h.Installed.Running) == 0 {
		return h.Renderer.Render(out, in)
	}
	// The warnings are written before Helm has the manifests, and so before it changes anything.
	var rendered bytes.Buffer
	if err := h.Renderer.Render(&rendered, in); err != nil {
		return err
	}
	if err := h.warnOfReruns(messages, bytes.NewReader(rendered.Bytes())); err != nil {
		return err
	}
	if err := h.warnOfRolls(messages, bytes.NewReader(rendered.Bytes())); err != nil {
		return err
	}
	_, err = rendered.WriteTo(out)
	return err
}
