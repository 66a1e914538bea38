package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/helm-tidy/helm-tidy/internal/version"
)

func newVersionCommand() *cobra.Command {
	var short bool
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version, and what this binary was built from",
		Example: `  helm tidy version
  helm tidy version --short`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			build, err := version.Current()
			if err != nil {
				return err
			}
			line := build.String()
			if short {
				line = build.Version
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), line)
			return err
		},
	}
	cmd.Flags().BoolVar(&short, "short", false, "print the version number alone")
	return cmd
}
