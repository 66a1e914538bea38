package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/helm-tidy/helm-tidy/internal/doctor"
	"github.com/helm-tidy/helm-tidy/internal/duration"
	"github.com/helm-tidy/helm-tidy/internal/ui"
)

func newDoctorCommand(g *globals) *cobra.Command {
	var o doctor.Options
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say why deletion hangs, and what cures it",
		Long: `Look for what keeps objects from going away: unavailable APIServices, webhooks
with no backend, work that the garbage collector does not do, and objects and
namespaces stuck terminating. Each finding has its cause and a command.

It changes nothing, but for the two ConfigMaps that --probe makes and removes.
It exits 2 if something is wrong, and 3 if it found nothing but could not check
everything.`,
		Example: `  # Why does nothing go away in this namespace? Does the collector work?
  helm tidy doctor -n demo --probe

  # What is stuck anywhere in the cluster?
  helm tidy doctor -A`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	format, summary := ui.Text, ui.Summary{}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		meter := ui.NewMeter(cmd.ErrOrStderr(), g.color)
		var diagnosis *doctor.Diagnosis
		if target, err := g.target(meter); err != nil {
			diagnosis = doctor.Failed(err)
		} else {
			target.Progress = meter.Show
			diagnosis = doctor.Examine(cmd.Context(), target, o)
		}
		meter.Close()

		out := cmd.OutOrStdout()
		if summary.Palette, summary.Width = g.color.Palette(out), ui.Width(out); !o.AllNamespaces {
			summary.Namespace = g.Namespace()
		}
		var err error
		if format == ui.Text {
			err = summary.PrintDiagnosis(out, diagnosis)
		} else {
			err = ui.Encode(out, format, diagnosis)
		}
		return cmp.Or(err, exit(diagnosis.ExitCode(), diagnosis.Err()))
	}
	addOutputFlag(cmd, &format)
	flags := cmd.Flags()
	flags.BoolVarP(&summary.Verbose, "verbose", "v", false, "list every object and command")
	flags.BoolVarP(&o.AllNamespaces, "all-namespaces", "A", false, "look in all namespaces, and at cluster scope")
	flags.BoolVar(&o.Probe, "probe", false, "time the garbage collector on a throwaway ConfigMap in the namespace")
	duration.Var(flags, &o.MinAge, "min-age", time.Minute, "how long past its grace period a terminating object counts as stuck")
	duration.Var(flags, &o.GCWait, "gc-wait", 10*time.Second, "how long the collector gets for the probe, and for what it owes")
	duration.Var(flags, &o.Timeout, "timeout", 5*time.Minute, "time limit for the whole run; 0 is none")
	return cmd
}
