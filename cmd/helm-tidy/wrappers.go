package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"helm.sh/helm/v3/pkg/cli"

	"github.com/helm-tidy/helm-tidy/internal/wrap"
	"github.com/helm-tidy/helm-tidy/postrender"
)

func newWrapperCommands(settings *cli.EnvSettings) []*cobra.Command {
	return []*cobra.Command{
		newWrapperCommand(settings, wrap.Install, "[NAME] CHART", `  helm tidy install shop ./chart -n demo --create-namespace
  helm tidy install ./chart --generate-name --job-ttl 1h

  # A preview environment that 'uninstall --expired' removes two days after its last upgrade
  helm tidy install shop ./chart -n pr-17 --create-namespace --release-ttl 2d`),
		newWrapperCommand(settings, wrap.Upgrade, "NAME CHART", `  helm tidy upgrade --install shop ./chart -f values.yaml

  # Adopt a release without restarting its pods
  helm tidy upgrade shop ./chart --pod-labels=false`),
		newWrapperCommand(settings, wrap.Template, "[NAME] CHART", `  helm tidy template shop ./chart
  helm tidy template shop ./chart --post-renderer my-renderer --post-renderer-args prod`),
	}
}

func newWrapperCommand(settings *cli.EnvSettings, verb wrap.Verb, arguments, example string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   fmt.Sprintf("%s %s", verb, arguments),
		Short: fmt.Sprintf("Run helm %s with the post-renderer", verb),
		Long: fmt.Sprintf(`Run helm %[1]s with the post-renderer wired in and told the release's name and namespace.

It takes every argument and flag of helm %[1]s, and those below. A --post-renderer
of your own runs first. The exit status is Helm's.`, verb),
		Example:            example,
		DisableFlagParsing: true, // most of the flags are Helm's
		ValidArgsFunction: func(cmd *cobra.Command, words []string, partial string) ([]string, cobra.ShellCompDirective) {
			return wrap.Complete(cmd.Context(), verb, words, partial)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			status, err := wrap.Command{
				Verb: verb, Args: args, Settings: settings, GlobalFlags: cmd.Root().PersistentFlags(),
				In: cmd.InOrStdin(), Out: cmd.OutOrStdout(), ErrOut: cmd.ErrOrStderr(),
			}.Run(cmd.Context())
			switch {
			case errors.Is(err, pflag.ErrHelp):
				return cmd.Help()
			case status != 0:
				return exitCode(status)
			}
			return err
		},
	}
	cmd.Flags().AddFlagSet(wrap.Flags(verb, &postrender.Renderer{}))
	return cmd
}
