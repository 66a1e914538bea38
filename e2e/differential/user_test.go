package differential

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// user runs commands under an account of its own, so that the audit log tells its requests from all others.
type user struct {
	account lab.Account
	helm    lab.Helm
	env     []string
	// since is where the audit log ended before the user's first request.
	since lab.AuditMark
	// stop ends the user's proxy, if there is one.
	stop func()
}

// newUser returns a user whose requests pass the rule, or go straight to the API server if that is nil.
func (w *twin) newUser(rule faultproxy.Rule) (u user, err error) {
	u = user{helm: w.site.helms[w.helm], stop: func() {}}
	if u.account, err = w.site.cluster.NewAdmin(); err != nil {
		return u, err
	}
	if u.since, err = w.site.cluster.AuditMark(); err != nil {
		return u, err
	}
	cache, err := w.site.cacheOf(w.home)
	if err != nil {
		return u, err
	}
	kubeconfig := filepath.Join(w.site.dir, u.account.User+".kubeconfig")
	if direct := u.account; rule != nil {
		proxy, err := faultproxy.Start(u.account, rule)
		if err != nil {
			return u, err
		}
		u.account, u.stop = proxy.Account, func() {
			proxy.Stop()
			_ = direct.WriteKubeconfig(kubeconfig) // hints name this file, and runHints fails if they cannot connect
		}
	}
	u.env = append(u.helm.Environ(), "KUBECONFIG="+kubeconfig, "HELM_NAMESPACE="+string(w.home), "KUBECACHEDIR="+cache,
		"PATH="+strings.Join([]string{filepath.Dir(u.helm.Path), filepath.Dir(w.site.kubectl), os.Getenv("PATH")}, string(filepath.ListSeparator)),
		"GOGC=400", // a command spends much of its short life collecting garbage
	)
	return u, u.account.WriteKubeconfig(kubeconfig)
}

// cacheOf returns a twin's KUBECACHEDIR. Its discovery cache is its own, or Helm would miss the twin's CRD. The HTTP
// cache, which holds megabytes of OpenAPI schemas by their hash, is shared.
func (s *site) cacheOf(h home) (string, error) {
	own, shared := filepath.Join(s.dir, string(h), "cache"), filepath.Join(s.dir, "http-cache")
	if err := errors.Join(os.MkdirAll(own, 0o755), os.MkdirAll(shared, 0o755)); err != nil {
		return "", err
	}
	if err := os.Symlink(shared, filepath.Join(own, "http")); !errors.Is(err, os.ErrExist) {
		return own, err
	}
	return own, nil
}

// tidyPath is the plugin's binary. Running it directly saves a start of Helm, which would only pass the arguments on.
func (u user) tidyPath() string {
	return filepath.Join(u.helm.PluginsDir(), "tidy", "bin", "helm-tidy")
}

func (u user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = u.env
	return cmd
}

// exit is how a command ended.
type exit struct {
	code           int
	stdout, stderr string
}

func (e exit) String() string { return strings.TrimSpace(fmt.Sprintf("exit %d %s", e.code, e.stderr)) }

func (u user) runHelm(ctx context.Context, args ...string) (exit, error) {
	u.env = append(slices.Clip(u.env), "GOMAXPROCS=1") // Helm does one thing at a time, and idle threads only spin
	return u.run(ctx, u.helm.Path, args...)
}

// run returns an error only if the program did not run to its end.
func (u user) run(ctx context.Context, program string, args ...string) (exit, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := u.command(program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := lab.Run(ctx, cmd)
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return exit{}, fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), strings.Join(args, " "), err, &stderr)
	}
	return exit{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}, nil
}
