package main

import (
	"github.com/spf13/cobra"

	"github.com/helm-tidy/helm-tidy/uninstall"
)

func newScanCommand(g *globals) *cobra.Command {
	var o uninstall.SweepOptions
	cmd := &cobra.Command{
		Use:   "scan [RELEASE]",
		Short: "List what releases have left, with sizes and ages, and change nothing",
		Long: `List, by release and the most storage first, what uninstalled releases have left
and what installed ones have shed, with the command that removes it. Also list
Released volumes, and releases that have been pending for over an hour.

It exits 2 only if 'helm tidy sweep' with the same arguments would remove
something, whatever its age. So it can gate a pipeline.`,
		Example: `  # What is left in this cluster, and how big is it?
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
