package main

import (
	"github.com/spf13/cobra"

	"github.com/helm-tidy/helm-tidy/uninstall"
)

func newScanCommand(g *globals) *cobra.Command {
	var o uninstall.SweepOptions
	cmd := &cobra.Command{
		Use:   "scan [RELEASE]",
		Short: "List what sweep would remove, and change nothing",
		Long: `List what 'helm tidy sweep' would remove, whatever its age. It changes nothing,
and exits 2 if it finds anything, so it can gate a pipeline.`,
		Example: `  # What has the garbage collector left in this cluster?
  helm tidy scan -A

  # Did the uninstall of this release leave anything?
  helm tidy scan shop -n demo`,
	}
	reporter := newSweepReporter(cmd, g, &o)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return reporter.run(cmd, func(target uninstall.Target) *uninstall.Report { return uninstall.Scan(cmd.Context(), target, o) })
	}
	return cmd
}
