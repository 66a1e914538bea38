package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/helm-tidy/helm-tidy/internal/duration"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

func newPruneCommand(g *globals) *cobra.Command {
	var o uninstall.PruneOptions
	cmd := &cobra.Command{
		Use:   "prune RELEASE... | CHOICE",
		Short: "Remove what installed releases have shed",
		Long: `Remove what failed upgrades have left, and the finished hook Jobs and Pods of
earlier revisions. It never touches what the deployed revision or a later one
lists, nor what a rollback would miss. It writes no record, and runs no hook.

It refuses a release that is pending or being uninstalled, and stops if a new
revision appears. The exit codes are those of 'helm tidy uninstall'.`,
		Example: `  # See what the releases of a namespace have shed
  helm tidy prune --all -n demo --dry-run

  # Also remove the claims that scaling a StatefulSet down has left
  helm tidy prune shop -n demo --delete-data`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch given := cmd.Flags().Changed; {
			case given("selector") && o.Selector == "": // an unset variable in a script
				return errors.New("-l is empty, which would choose every release; if you mean that, give --all")
			case len(args) == 0 && !given("all") && !given("selector"):
				return errors.New("name the release to prune, as in: helm tidy prune shop -n demo; or choose releases with --all or -l")
			}
			return nil
		},
		ValidArgsFunction: g.completeReleases,
	}
	reporter := newReporter(cmd, g)
	cmd.RunE = func(cmd *cobra.Command, releases []string) error {
		return reporter.run(cmd, func(target uninstall.Target) *uninstall.Report {
			return uninstall.Prune(cmd.Context(), target, o, releases...)
		})
	}

	flags := cmd.Flags()
	addLookFlags(flags, &o.Common)
	addStuckFlags(flags, &o.Common)
	addDryRunFlag(flags, &o.DryRun, "show the plan and change nothing")
	flags.BoolVar(&o.All, "all", false, "choose every release in the namespace")
	flags.StringVarP(&o.Selector, "selector", "l", "", "choose the releases whose labels match, as 'helm list -l' does")
	flags.BoolVar(&o.DeleteData, "delete-data", false, "also remove the claims that it has shed, or that are beyond a StatefulSet's replicas")
	duration.Var(flags, &o.MinAge, "min-age", 0, "keep what was created more recently than this")
	duration.Var(flags, &o.GCWait, "gc-wait", time.Second, "how long the garbage collector gets before tidy does its work")
	groupFlags(cmd, "What to take", "all", "selector", "delete-data")
	groupFlags(cmd, "Limits", "dry-run", "min-age", "timeout")
	groupFlags(cmd, "When something is stuck", "force-pods", "remove-finalizer", "gc-wait")
	groupFlags(cmd, "The report", "output", "verbose", "strict")
	return cmd
}
