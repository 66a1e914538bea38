package main

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

type measurement struct {
	started  time.Time
	time     time.Duration // until the work returned
	empty    time.Duration // until nothing was left, for an uninstall
	cpu      time.Duration // of the plugin, where it is run without Helm
	peakMB   int           // likewise
	requests int
}

// median returns the run in the middle, by its time.
func median(all []measurement) measurement {
	slices.SortFunc(all, func(a, b measurement) int { return cmp.Compare(a.time, b.time) })
	return all[len(all)/2]
}

// measure runs work as an administrator of its own, so that the audit log tells its requests from all others.
func (b *bench) measure(ctx context.Context, delay time.Duration, work func(kubeconfig string) error) (measurement, error) {
	account, err := b.Cluster.NewAdmin()
	if err != nil {
		return measurement{}, err
	}
	if delay > 0 {
		relay, stop := context.WithCancel(ctx)
		defer stop()
		if account.Server, err = startRelay(relay, account.Server, delay); err != nil {
			return measurement{}, err
		}
	}
	kubeconfig, err := b.Kubeconfig(account)
	if err != nil {
		return measurement{}, err
	}
	mark, err := b.Cluster.AuditMark()
	if err != nil {
		return measurement{}, err
	}
	started := time.Now()
	if err := work(kubeconfig); err != nil {
		return measurement{}, err
	}
	m := measurement{started: started, time: time.Since(started)}
	requests, err := b.Cluster.Requests(mark)
	for _, request := range requests {
		if request.User.Name == account.User {
			m.requests++
		}
	}
	return m, err
}

func (b *bench) helm(ctx context.Context, kubeconfig string, args ...string) error {
	return lab.RunQuietly(ctx, withKubeconfig(b.Helm.Command(args...), b.Helm, kubeconfig))
}

func withKubeconfig(cmd *exec.Cmd, helm lab.Helm, kubeconfig string) *exec.Cmd {
	cmd.Env = append(helm.Environ(), "KUBECONFIG="+kubeconfig)
	return cmd
}

func metadataClient(kubeconfig string) (metadata.Interface, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	return metadata.NewForConfig(config)
}

const longestWait = 10 * time.Minute

func until(ctx context.Context, what string, interval time.Duration, done func(context.Context) (bool, error)) error {
	if err := wait.PollUntilContextTimeout(ctx, interval, longestWait, true, done); err != nil {
		return fmt.Errorf("waiting for %s: %w", what, err)
	}
	return nil
}

func concurrently(limit, count int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(limit)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}
