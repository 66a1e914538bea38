package wrap

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// program is a post-renderer of the user's. Helm runs only one, so tidy's has to run it.
type program struct {
	Path      string
	Args, Env []string
}

func findProgram(name string, args []string) (*program, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, err
	}
	path, err = filepath.Abs(path)
	return &program{Path: path, Args: args}, err
}

func (p *program) run(ctx context.Context, stderr io.Writer, in io.Reader) (io.Reader, error) {
	rendered, err := io.ReadAll(in)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, p.Path, p.Args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), p.Env...), bytes.NewReader(rendered), stderr
	out, err := cmd.Output()
	if err == nil && len(bytes.TrimSpace(out)) == 0 && len(bytes.TrimSpace(rendered)) > 0 {
		err = errors.New("it printed nothing, which would delete every object of the release")
	}
	if err != nil {
		return nil, fmt.Errorf("post-renderer %s: %w", p.Path, err)
	}
	return bytes.NewReader(out), nil
}
