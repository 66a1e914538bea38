package main

import (
	"github.com/spf13/cobra"
	"helm.sh/helm/v3/pkg/cli"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "helm-tidy",
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "helm tidy"},
		Short:         "Uninstall Helm releases and prove that nothing is left",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	settings := cli.New()
	settings.AddFlags(root.PersistentFlags())
	addRenderCommands(root, settings)
	root.AddCommand(newVersionCommand())
	return root
}
