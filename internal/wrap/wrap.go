// Package wrap runs helm install, upgrade or template with the post-renderer wired in.
//
// Helm tells a post-renderer nothing and hides its stderr. So the wrapper leaves a [Handoff] in a private folder, Helm
// starts this same binary as its post-renderer, and that picks the handoff up and leaves its messages beside it.
package wrap

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/pflag"
	"helm.sh/helm/v3/pkg/cli"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/internal/redact"
	"github.com/helm-tidy/helm-tidy/postrender"
)

// Verb is a Helm command that takes a post-renderer.
type Verb string

// The commands that can be wrapped.
const (
	Install  Verb = "install"
	Upgrade  Verb = "upgrade"
	Template Verb = "template"
)

const (
	postRendererFlag     = "post-renderer"
	postRendererArgsFlag = "post-renderer-args"
)

// Command is one run of Helm.
type Command struct {
	Verb Verb
	// Args are Helm's arguments and flags, mixed with those of [Flags].
	Args []string
	// Settings are bound to GlobalFlags, which Run sets from Args.
	Settings    *cli.EnvSettings
	GlobalFlags *pflag.FlagSet

	In          io.Reader
	Out, ErrOut io.Writer
}

// Flags are tidy's flags that can be mixed with Helm's. The release's name and namespace are not among
// them, as they are read from Helm's own.
func Flags(verb Verb, renderer *postrender.Renderer) *pflag.FlagSet {
	all, own := pflag.NewFlagSet("", pflag.ContinueOnError), pflag.NewFlagSet("", pflag.ContinueOnError)
	renderer.AddFlags(all)
	all.VisitAll(func(f *pflag.Flag) {
		if !strings.HasPrefix(f.Name, "release-") {
			own.AddFlag(f)
		}
	})
	if verb != Template {
		own.String(releaseTTLFlag, "", "let 'uninstall --expired' remove the release this `duration` after its last upgrade, or off")
	}
	return own
}

// Run returns Helm's exit status, or pflag.ErrHelp if help was asked for.
func (c Command) Run(ctx context.Context) (int, error) {
	if len(c.Args) == 1 && slices.Contains([]string{"-h", "--help"}, c.Args[0]) {
		return 0, pflag.ErrHelp // needs no Helm
	}
	h, err := findHelm(ctx, c.Verb)
	if err != nil {
		return 0, err
	}
	line, handoff, err := c.read(h)
	if err != nil {
		return 0, err
	}
	globals, err := line.applyTo(c.GlobalFlags)
	if err != nil {
		return 0, err
	}
	handoff.Renderer.ReleaseNamespace = c.Settings.Namespace()
	if c.Verb == Upgrade && handoff.Renderer.ReleaseName != "" {
		handoff.Installed = c.readInstalled(ctx, h, handoff.Renderer, globals)
	}
	if line.value("output-dir") != "" && !h.usesPlugins {
		fmt.Fprintln(c.ErrOut, "Warning: Helm 3 does not post-render what it writes to --output-dir; redirect its output instead.")
	}
	if err := ctx.Err(); err != nil {
		return 0, errors.New("interrupted before Helm was started")
	}
	return c.start(h, line, handoff)
}

// read takes from the arguments what is for the post-renderer, and returns the rest for Helm.
func (c Command) read(h helm) (commandLine, *Handoff, error) {
	handoff := &Handoff{}
	own := Flags(c.Verb, &handoff.Renderer)
	h.grammar.add(own)
	h.grammar.add(c.GlobalFlags) // so that an old Helm gets to say which one it lacks
	line, err := h.grammar.parse(c.Args)
	if err != nil {
		return line, nil, err
	}
	if line.value("help") == "true" {
		return line, nil, pflag.ErrHelp
	}

	theirs, args := line.value(postRendererFlag), line.values(postRendererArgsFlag)
	line.remove(postRendererFlag, postRendererArgsFlag)
	switch {
	case strings.TrimSuffix(filepath.Base(theirs), ".exe") == "helm-tidy":
		// To run twice would undo --job-ttl=off and the like.
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		flags.SetOutput(io.Discard)
		handoff.Renderer.AddFlags(flags)
		err = flags.Parse(args)
	case theirs != "" && h.usesPlugins:
		handoff.First, err = findPlugin(filepath.SplitList(c.Settings.PluginsDirectory), theirs, args)
	case theirs != "":
		handoff.First, err = findProgram(theirs, args)
	}
	if err != nil {
		return line, nil, fmt.Errorf("--post-renderer %s: %w", theirs, err)
	}

	if _, err := line.applyTo(own); err != nil {
		return line, nil, err
	}
	if own.Changed(releaseTTLFlag) {
		if err := line.labelWithTTL(h, time.Now()); err != nil {
			return line, nil, err
		}
	}
	own.VisitAll(func(f *pflag.Flag) { line.remove(f.Name) })
	handoff.Renderer.ReleaseName, err = line.pinName(c.Verb, time.Now())
	return line, handoff, err
}

func (c Command) start(h helm, line commandLine, handoff *Handoff) (int, error) {
	renderer, err := os.Executable()
	if err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp("", "helm-tidy-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	messages, err := handoff.leave(dir)
	if err != nil {
		return 0, err
	}
	defer func() { _ = messages.Close() }()

	env := append(os.Environ(), handoffVariable+"="+dir)
	if h.usesPlugins {
		if err := writePlugin(dir); err != nil {
			return 0, err
		}
		env = append(env, binaryVariable+"="+renderer, "HELM_PLUGINS="+c.Settings.PluginsDirectory+string(filepath.ListSeparator)+dir)
		renderer = pluginName
	}
	line.options = append(line.options, option{postRendererFlag, renderer, true})

	// Not CommandContext, which would kill Helm where it needs a signal.
	cmd := exec.Command(h.path, append([]string{string(c.Verb)}, line.words()...)...)
	stderr := redact.NewHelmStderr(c.ErrOut)
	defer func() { _ = stderr.Flush() }()
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, c.In, c.Out, stderr
	cmd.WaitDelay = time.Second // a credential plugin may leave a process behind that holds the pipe open

	var following sync.WaitGroup
	ended := make(chan struct{})
	following.Go(func() { follow(c.ErrOut, messages, ended) })
	defer following.Wait()
	defer close(ended)
	return runToEnd(cmd)
}

// follow copies what is appended to a file, so that a warning shows before Helm has spent minutes waiting.
func follow(out io.Writer, file io.Reader, ended <-chan struct{}) {
	escaped := escape.NewWriter(out) // the user's own post-renderer writes to the file too
	defer func() { _ = escaped.Flush() }()
	for last := false; !last; {
		select {
		case <-ended:
			last = true
		case <-time.After(10 * time.Millisecond):
		}
		if text, _ := io.ReadAll(file); len(text) > 0 {
			_, _ = escaped.Write(text)
		}
	}
}
