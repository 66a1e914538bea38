package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// show is what the user watches.
type show struct {
	*lab.Rig
	kubeconfig string
}

func (s show) play(ctx context.Context) error {
	fmt.Println("\n== Plain Helm ==")
	byHelm, err := s.act(ctx, "plain",
		"install shop charts-testdata/shop -n plain --create-namespace --wait",
		"uninstall shop -n plain --wait")
	if err != nil {
		return err
	}
	fmt.Println("\n== helm tidy ==")
	byTidy, err := s.act(ctx, "tidy",
		"tidy install shop charts-testdata/shop -n tidy --create-namespace --wait",
		"tidy uninstall shop -n tidy --delete-data")
	if err != nil {
		return err
	}
	fmt.Println("\n== Plain Helm, with the watcher running ==")
	byWatcher, err := s.actWatched(ctx, "watched")
	if err != nil {
		return err
	}
	fmt.Printf("\nhelm uninstall left %d objects. helm tidy uninstall left %d. The watcher left %d.\n", byHelm, byTidy, byWatcher)
	if byHelm == 0 || byTidy > 0 || byWatcher > 1 {
		return errors.New("the demo did not show what it should")
	}
	return nil
}

// act runs the two Helm command lines, and returns how many objects they leave.
func (s show) act(ctx context.Context, namespace, install, uninstall string) (int, error) {
	if err := lab.RunQuietly(ctx, s.announce(install)); err != nil {
		return 0, err
	}
	installed, err := s.objects(ctx, namespace)
	if err != nil {
		return 0, err
	}
	fmt.Printf("The namespace holds %d objects, counting Helm's record.\n", len(installed))

	cmd := s.announce(uninstall)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := lab.Run(ctx, cmd); err != nil {
		return 0, fmt.Errorf("helm %s: %w", uninstall, err)
	}
	return s.showLeft(ctx, namespace)
}

// showLeft prints and counts what the API server still has.
func (s show) showLeft(ctx context.Context, namespace string) (int, error) {
	left, err := s.objects(ctx, namespace)
	if err != nil {
		return 0, err
	}
	if len(left) == 0 {
		fmt.Println("\nStill in the cluster: nothing")
		return 0, nil
	}
	fmt.Printf("\nStill in the cluster:\n  %s\n", strings.Join(left, "\n  "))
	return len(left), nil
}

func (s show) announce(line string) *exec.Cmd {
	fmt.Println("\n$ helm", line)
	cmd := s.Helm.Command(strings.Fields(line)...)
	cmd.Dir, cmd.Env = s.Checkout.Path(), append(cmd.Env, "HOME="+s.Dir, "KUBECONFIG="+s.kubeconfig)
	return cmd
}

func (s show) objects(ctx context.Context, namespace string) ([]string, error) {
	resources, err := s.Cluster.Resources()
	if err != nil {
		return nil, err
	}
	contents, err := s.Cluster.Contents(ctx, namespace, resources)
	return contents.Refs(), err
}
