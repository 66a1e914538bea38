package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/helm-tidy/helm-tidy/internal/duration"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

func newSweepCommand(g *globals) *cobra.Command {
	var o uninstall.SweepOptions
	cmd := &cobra.Command{
		Use:   "sweep [RELEASE]",
		Short: "Remove the leftovers of releases that are already gone, and finished Jobs",
		Long: `With no name, remove only what the garbage collector owes: objects whose owners
are all confirmed gone, and objects stuck in foreground deletion. That is safe
to run unattended.

With a name, look at that release alone, which must already be uninstalled. Also
remove its hooks, and the finished, ownerless Pods and Jobs that have its
tracking label. With a --delete-* flag, remove what its uninstall kept.

The exit codes are those of 'helm tidy uninstall'.`,
		Example: `  # After a plain 'helm uninstall shop'
  helm tidy sweep shop -n demo

  # A month later, its data too
  helm tidy sweep shop -n demo --delete-data

  # Every night, in the whole cluster, with the Jobs that succeeded a day ago
  helm tidy sweep -A --jobs --min-age 24h`,
	}
	reporter := newSweepReporter(cmd, g, &o)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 && !cmd.Flags().Changed("min-age") {
			o.MinAge = 0
		}
		return reporter.run(cmd, func(target uninstall.Target) *uninstall.Report { return uninstall.Sweep(cmd.Context(), target, o) })
	}
	flags := cmd.Flags()
	addDeleteFlags(flags, &o.Common)
	duration.Var(flags, &o.MinAge, "min-age", 10*time.Minute, "keep what was created, completed or deleted more recently than this; 0 with a name")
	flags.IntVar(&o.MaxDeletes, "max-deletes", uninstall.DefaultMaxDeletes, "refuse, and delete nothing, if there is more than this to delete")
	flags.BoolVar(&o.OldestFirst, "oldest-first", false, "with --jobs, take the oldest Jobs that fit into --max-deletes, instead of refusing")
	flags.BoolVar(&o.Event, "event", false, "record a Kubernetes Event in each namespace where something was removed, and for a refusal")
	flags.BoolVar(&o.DeleteGenerated, "delete-generated", false, "with a name, also take what the release made while it ran, if its uninstall marked that")
	flags.BoolVar(&o.DeleteCRDs, "delete-crds", false, "with a name, also take the marked CRDs, where nobody else has objects of them")
	flags.BoolVar(&o.DeleteAll, "delete-all", false, "with a name, take the release's data and all that is marked")
	groupFlags(cmd, "What to take", "all-namespaces", "jobs", "selector", "delete-all", "delete-data", "delete-crds", "delete-generated", "delete-abandoned")
	groupFlags(cmd, "Limits", "dry-run", "min-age", "max-deletes", "oldest-first", "timeout")
	groupFlags(cmd, "When something is stuck", "force-pods", "remove-finalizer")
	groupFlags(cmd, "The report", "output", "verbose", "strict", "event")
	return cmd
}

// newSweepReporter adds the argument and the flags that sweep and scan share.
func newSweepReporter(cmd *cobra.Command, g *globals, o *uninstall.SweepOptions) *reporter {
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.Args = cobra.MatchAll(cobra.MaximumNArgs(1), func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		// An unset variable in a script must not widen the sweep to everything.
		if o.Release = args[0]; o.Release == "" {
			return errors.New("the release's name is empty")
		}
		return nil
	})
	flags := cmd.Flags()
	addLookFlags(flags, &o.Common)
	flags.BoolVarP(&o.AllNamespaces, "all-namespaces", "A", false, "look in all namespaces, and at cluster scope")
	flags.BoolVar(&o.Jobs, "jobs", false, "also take Jobs that have succeeded and would not run again, and their pods")
	flags.StringVarP(&o.Selector, "selector", "l", "", "with --jobs, take the Jobs that match, even if whatever made them may make them again")
	flags.BoolVar(&o.DeleteData, "delete-data", false, "also take claims, volumes, Secrets and custom resources")

	reporter := newReporter(cmd, g)
	cmd.PreRun = func(*cobra.Command, []string) { reporter.allNamespaces = o.AllNamespaces }
	return reporter
}
