package main

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/helm-tidy/helm-tidy/uninstall"
)

const completionTimeout = 5 * time.Second

// complete offers what list returns. It drops errors, because a shell has nowhere to show them.
func (g *globals) complete(cmd *cobra.Command, given []string, prefix string, list func(context.Context, uninstall.Target) ([]string, error)) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	var names []string
	if target, err := g.target(io.Discard); err == nil {
		names, _ = list(ctx, target)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, prefix) || slices.Contains(given, name)
	}), cobra.ShellCompDirectiveNoFileComp
}

func (g *globals) completeReleases(cmd *cobra.Command, given []string, prefix string) ([]string, cobra.ShellCompDirective) {
	return g.complete(cmd, given, prefix, uninstall.Releases)
}

func (g *globals) completeNamespaces(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	return g.complete(cmd, nil, prefix, func(ctx context.Context, target uninstall.Target) (names []string, _ error) {
		client, err := corev1.NewForConfig(target.Config)
		if err != nil {
			return nil, err
		}
		list, err := client.Namespaces().List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		for _, namespace := range list.Items {
			names = append(names, namespace.Name)
		}
		return names, nil
	})
}
