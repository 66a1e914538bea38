package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// actWatched uninstalls with plain Helm while the watcher runs, and returns how many objects are left.
func (s show) actWatched(ctx context.Context, namespace string) (int, error) {
	if err := lab.RunQuietly(ctx, s.announce("install shop charts-testdata/shop -n "+namespace+" --create-namespace --wait")); err != nil {
		return 0, err
	}
	log, written, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer log.Close()
	cmd := s.announce("tidy watch -n " + namespace + " --state-namespace default --grace 1s")
	cmd.Stdout, cmd.Stderr = written, os.Stderr
	watcher, err := lab.Start(cmd)
	if err := errors.Join(err, written.Close()); err != nil {
		return 0, err
	}
	defer watcher.Kill()
	defer context.AfterFunc(ctx, watcher.Kill)()

	if err := s.awaitInventories(ctx, 1); err != nil {
		return 0, err
	}
	uninstall := s.announce("uninstall shop -n " + namespace)
	uninstall.Stdout, uninstall.Stderr = os.Stdout, os.Stderr
	if err := lab.Run(ctx, uninstall); err != nil {
		return 0, err
	}
	if err := s.awaitInventories(ctx, 0); err != nil {
		return 0, err
	}
	watcher.Kill()
	fmt.Print("\nA moment later, the watcher logs:\n\n")
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if line := lines.Text(); line != "" && !strings.HasPrefix(line, "time=") {
			fmt.Println(line)
		}
	}
	return s.showLeft(ctx, namespace)
}

func (s show) awaitInventories(ctx context.Context, count int) error {
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		stored, err := s.Cluster.Client.CoreV1().ConfigMaps("default").List(ctx, metav1.ListOptions{LabelSelector: "helm-tidy/inventory"})
		return err == nil && len(stored.Items) == count, err
	})
}
