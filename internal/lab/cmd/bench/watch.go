package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

const (
	grace          = 2 * time.Second
	idleTime       = 20 * time.Second
	stateNamespace = "default"
)

func (b *bench) watch(ctx context.Context) error {
	fmt.Printf("\n## The watcher, on releases of %d objects and %d revisions\n\n", 4*componentsPerRelease, revisions)
	fmt.Print("| Releases | Work | Seconds | Requests | Of those, across the cluster | Peak MB |\n|--:|---|--:|--:|--:|--:|\n")
	uninstalled := 0
	for _, total := range []int{300, 3000} {
		if err := b.growEstate(ctx, total+uninstalled); err != nil {
			return err
		}
		if err := b.watchEstate(ctx, total, uninstalled); err != nil {
			return err
		}
		uninstalled += 110
	}
	return nil
}

// watchEstate uninstalls up to 110 releases, from the number first on.
func (b *bench) watchEstate(ctx context.Context, total, first int) error {
	inventories := metav1.ListOptions{LabelSelector: "helm-tidy/inventory"}
	if err := b.Cluster.Client.CoreV1().ConfigMaps(stateNamespace).DeleteCollection(ctx, metav1.DeleteOptions{}, inventories); err != nil {
		return err
	}
	account, err := b.Cluster.NewAdmin()
	if err != nil {
		return err
	}
	w := &watcher{bench: b, account: account, releases: total}
	defer w.stop()
	return firstError(
		w.row(ctx, "First start, until every inventory is stored", func() (time.Duration, error) {
			if err := w.start(); err != nil {
				return 0, err
			}
			return 0, until(ctx, "the inventories", 500*time.Millisecond, func(ctx context.Context) (bool, error) {
				stored, err := b.metadata.Resource(configMaps).Namespace(stateNamespace).List(ctx, inventories)
				return err == nil && len(stored.Items) >= total, err
			})
		}),
		w.row(ctx, "Restart, until it is watching", func() (time.Duration, error) {
			w.stop()
			if err := w.start(); err != nil {
				return 0, err
			}
			return 0, until(ctx, "the watcher", 10*time.Millisecond, func(context.Context) (bool, error) { return w.watching.Load(), nil })
		}),
		w.row(ctx, "Nothing changes", func() (time.Duration, error) { time.Sleep(idleTime); return 0, nil }),
		w.row(ctx, "One uninstall, beyond the grace", func() (time.Duration, error) { return w.uninstall(ctx, first, 1) }),
		w.row(ctx, "100 uninstalls at once, beyond the grace", func() (time.Duration, error) { return w.uninstall(ctx, first+10, 100) }),
		func() error { _, err := w.uninstall(ctx, first+1, 9); return err },
	)
}

func firstError(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// watcher is a running `helm-tidy watch -A`.
type watcher struct {
	*bench
	account  lab.Account
	releases int
	cmd      *exec.Cmd
	process  *lab.Process
	watching atomic.Bool
	finished atomic.Int32
}

func (w *watcher) start() error {
	kubeconfig, err := w.Kubeconfig(w.account)
	if err != nil {
		return err
	}
	log, written, err := os.Pipe()
	if err != nil {
		return err
	}
	w.watching.Store(false)
	w.cmd = withKubeconfig(exec.Command(w.Binary(), "watch", "-A", "-o=json", "--state-namespace="+stateNamespace, "--grace="+grace.String()), w.Helm, kubeconfig)
	w.cmd.Stdout, w.cmd.Stderr = written, os.Stderr
	w.process, err = lab.Start(w.cmd)
	go func() {
		defer log.Close()
		for lines := bufio.NewScanner(log); lines.Scan(); {
			switch line := lines.Text(); {
			case strings.Contains(line, `"msg":"Watching"`):
				w.watching.Store(true)
			case strings.Contains(line, `"msg":"Report"`) && strings.Contains(line, `"outcome":"removed"`):
				w.finished.Add(1)
			default:
				fmt.Fprintln(os.Stderr, line)
			}
		}
	}()
	return errors.Join(err, written.Close())
}

func (w *watcher) stop() {
	if w.process != nil {
		w.process.Kill()
	}
}

// row returns a step that times work, less the time that work returns, and prints the watcher's requests other than watches.
func (w *watcher) row(ctx context.Context, name string, work func() (time.Duration, error)) func() error {
	return func() error {
		mark, err := w.Cluster.AuditMark()
		if err != nil {
			return err
		}
		started := time.Now()
		excluded, err := work()
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		took := time.Since(started) - excluded
		time.Sleep(time.Second) // for the requests that follow the report
		requests, err := w.Cluster.RequestsBy(w.account, mark)
		requests = slices.DeleteFunc(requests, func(r lab.Request) bool { return r.Verb == "watch" })
		count := len(requests)
		wide := slices.DeleteFunc(requests, func(r lab.Request) bool { return r.Verb != "list" || r.Object.Namespace != "" })
		fmt.Printf("| %d | %s | %.2f | %d | %d | %d |\n", w.releases, name, took.Seconds(), count, len(wide), peakSoFarMB(w.cmd.Process.Pid))
		return err
	}
}

// uninstall leaves the releases as Helm does, each with its hook, and waits until the watcher has removed those. It
// returns the time that is not the watcher's.
func (w *watcher) uninstall(ctx context.Context, first, count int) (time.Duration, error) {
	started, before := time.Now(), int(w.finished.Load())
	err := concurrently(32, count, func(i int) error {
		var hook corev1.ServiceAccount
		if err := yaml.Unmarshal([]byte(estateHook(first+i)), &hook); err != nil {
			return err
		}
		core, namespace := w.Cluster.Client.CoreV1(), estateNamespace(first+i)
		if _, err := core.ServiceAccounts(namespace).Create(ctx, &hook, metav1.CreateOptions{FieldManager: "helm"}); err != nil {
			return err
		}
		for revision := 1; revision <= revisions; revision++ {
			if err := core.Secrets(namespace).Delete(ctx, fmt.Sprintf("sh.helm.release.v1.%s.v%d", estateRelease(first+i), revision), metav1.DeleteOptions{}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return time.Since(started) + grace, until(ctx, "the watcher to finish", 10*time.Millisecond, func(context.Context) (bool, error) {
		return int(w.finished.Load()) == before+count, nil
	})
}
