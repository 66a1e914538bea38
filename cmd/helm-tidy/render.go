package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"helm.sh/helm/v3/pkg/cli"
)

// addRenderCommands also makes the bare command a post-renderer, because Helm 3 and kustomize take only a path.
func addRenderCommands(root *cobra.Command, settings *cli.EnvSettings) {
	root.AddCommand(newPostRenderCommand(), newPatchesCommand())
	root.AddCommand(newWrapperCommands(settings)...)

	postRender := newPostRenderCommand()
	postRender.Flags().VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = true
		root.Flags().AddFlag(flag)
	})
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if !isPiped(cmd.InOrStdin()) {
			return cmd.Help()
		}
		return postRender.RunE(cmd, args)
	}
}

// isPiped is false for a terminal and for the null device.
func isPiped(in io.Reader) bool {
	file, ok := in.(*os.File)
	if !ok {
		return true
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}
