package scene

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// Helm runs plain Helm.
func (s *Scene) Helm(args ...string) Result {
	s.t.Helper()
	return s.Run(s.HelmBinary.Path, args...)
}

// Tidy runs `helm tidy`.
func (s *Scene) Tidy(args ...string) Result {
	s.t.Helper()
	return s.Helm(append([]string{"tidy"}, args...)...)
}

// Uninstall runs `helm tidy uninstall shop -o json`. A --timeout among the flags overrides its own.
func (s *Scene) Uninstall(flags ...string) Result {
	s.t.Helper()
	return s.Tidy(append([]string{"uninstall", Release, "-o", "json", "--timeout=90s"}, flags...)...)
}

// Install installs a chart as the release "shop" with plain Helm. The chart is a name in charts-testdata, or a path.
func (s *Scene) Install(chart string, flags ...string) {
	s.t.Helper()
	s.InstallAs(Release, chart, flags...)
}

// InstallAs is Install under another name.
func (s *Scene) InstallAs(release, chart string, flags ...string) {
	s.t.Helper()
	s.Helm(append([]string{"install", release, s.Chart(chart)}, flags...)...).Exits(0)
}

// PostRenderer returns the flags that make this Helm use the post-renderer, with those arguments.
func (s *Scene) PostRenderer(args ...string) []string {
	s.t.Helper()
	flags := []string{"--post-renderer=helm-tidy"}
	if s.HelmBinary.Version.IsHelm3() {
		flags = []string{"--post-renderer=" + s.Binary()}
	}
	for _, arg := range args {
		flags = append(flags, "--post-renderer-args="+arg)
	}
	return flags
}

// Binary returns the path of the helm-tidy under test.
func (s *Scene) Binary() string {
	s.t.Helper()
	return filepath.Join(s.Plugin(), "bin", "helm-tidy")
}

// Plugin returns the folder of the built plugin. All tests share it, so copy it before changing it.
func (s *Scene) Plugin() string {
	s.t.Helper()
	dir, err := stagedPlugin()
	require.NoError(s.t, err)
	return dir
}

// Tool returns the path of a pinned tool, such as lab.Kustomize.
func (s *Scene) Tool(tool lab.Tool) string {
	s.t.Helper()
	path, err := tool.Path(s.t.Context())
	require.NoError(s.t, err)
	return path
}

// Run runs any program in the scene's environment, in which `helm` is the scene's Helm.
func (s *Scene) Run(program string, args ...string) Result {
	s.t.Helper()
	return s.Start(program, args...).Wait()
}

// StartTidy starts `helm tidy` in the background.
func (s *Scene) StartTidy(args ...string) *Command {
	s.t.Helper()
	return s.Start(s.HelmBinary.Path, append([]string{"tidy"}, args...)...)
}

// Start is Run in the background. The test's end kills the command.
func (s *Scene) Start(program string, args ...string) *Command {
	s.t.Helper()
	c := s.command(program, args)
	c.cmd.Stdout, c.cmd.Stderr = &c.stdout, &c.stderr
	c.start()
	return c
}

// TidyOnTerminal runs `helm tidy` on a pseudo-terminal. The result's Stdout has all that was sent to it.
func (s *Scene) TidyOnTerminal(args ...string) Result {
	s.t.Helper()
	screen, terminal, err := pty.Open()
	require.NoError(s.t, err)
	defer screen.Close()
	defer terminal.Close()
	require.NoError(s.t, pty.Setsize(screen, &pty.Winsize{Rows: 40, Cols: 160}))

	c := s.command(s.HelmBinary.Path, append([]string{"tidy"}, args...))
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = terminal, terminal, terminal
	c.start()
	require.NoError(s.t, terminal.Close())
	c.copying.Go(func() { _, _ = io.Copy(&c.stdout, screen) }) // on Linux the end of the output is an error
	return c.Wait()
}

// Command is a running command. Interrupt is Ctrl-C and Kill is kill -9, both sent to Helm and the plugin alike.
type Command struct {
	*lab.Process
	scene          *Scene
	cmd            *exec.Cmd
	stdout, stderr transcript
	copying        sync.WaitGroup
}

func (s *Scene) command(program string, args []string) *Command {
	cmd := exec.Command(program, args...)
	cmd.Env = slices.Concat(s.HelmBinary.Environ(), s.env)
	if s.stdin != "" {
		cmd.Stdin = strings.NewReader(s.stdin)
	}
	return &Command{scene: s, cmd: cmd}
}

func (c *Command) start() {
	t := c.scene.t
	t.Helper()
	var err error
	c.Process, err = lab.Start(c.cmd)
	require.NoError(t, err)
	t.Cleanup(c.Kill)
}

// Output returns what the command has printed so far, on both streams.
func (c *Command) Output() string { return c.stdout.String() + c.stderr.String() }

// Wait waits for the command's end. Its code is -1 if a signal ended it.
func (c *Command) Wait() Result {
	t := c.scene.t
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*patience)
	defer cancel()
	err := c.Process.Wait(ctx)
	c.copying.Wait()
	result := Result{
		Code: c.cmd.ProcessState.ExitCode(), Stdout: c.stdout.String(), Stderr: c.stderr.String(),
		t: t, command: strings.Join(append([]string{filepath.Base(c.cmd.Path)}, c.cmd.Args[1:]...), " "),
	}
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err, result)
	}
	return result
}

// transcript is a buffer that can be read while a command writes to it.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
