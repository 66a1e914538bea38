package main

import (
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helm-tidy/helm-tidy/internal/duration"
	"github.com/helm-tidy/helm-tidy/internal/ui"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

// reporter runs a command that ends in a report, and prints it.
type reporter struct {
	*globals
	format        ui.Format
	verbose       bool
	allNamespaces bool
}

func newReporter(cmd *cobra.Command, g *globals) *reporter {
	r := &reporter{globals: g, format: ui.Text}
	addOutputFlag(cmd, &r.format)
	cmd.Flags().BoolVarP(&r.verbose, "verbose", "v", false, "list every object, with its reason")
	return r
}

func addOutputFlag(cmd *cobra.Command, format *ui.Format) {
	cmd.Flags().VarP(format, "output", "o", "print the result as text, json or yaml")
	completeFlag(cmd, "output", string(ui.Text), string(ui.JSON), string(ui.YAML))
}

func completeFlag(cmd *cobra.Command, name string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func addLookFlags(flags *pflag.FlagSet, o *uninstall.Common) {
	duration.Var(flags, &o.Timeout, "timeout", 5*time.Minute, "time limit for the whole run, for each release; 0 is none")
	flags.BoolVar(&o.Strict, "strict", false, "exit 3 if any type could not be read")
}

func addDeleteFlags(flags *pflag.FlagSet, o *uninstall.Common) {
	addDryRunFlag(flags, &o.DryRun, "show the plan and change nothing")
	flags.BoolVar(&o.DeleteAbandoned, "delete-abandoned", false, "if the release is not installed, remove the objects that Helm annotated for it")
	addStuckFlags(flags, o)
}

func addStuckFlags(flags *pflag.FlagSet, o *uninstall.Common) {
	flags.BoolVar(&o.ForcePods, "force-pods", false, "force-delete pods that are past their grace period, though their containers may still run")
	flags.StringArrayVar(&o.RemoveFinalizers, "remove-finalizer", nil, "take the finalizer `NAME` off the objects to be removed that are stuck on it (repeatable)")
}

func (r *reporter) run(cmd *cobra.Command, do func(uninstall.Target) *uninstall.Report) error {
	meter := ui.NewMeter(cmd.ErrOrStderr(), r.color)
	var report *uninstall.Report
	if target, err := r.target(meter); err != nil {
		report = uninstall.Failed(err)
	} else {
		target.Progress, target.HookLog = meter.Show, meter
		report = do(target)
	}
	meter.Close()

	if err := r.print(cmd, report, meter.Warnings()); err != nil {
		return err
	}
	return exit(report.ExitCode(), report.Err())
}

// exit returns what makes the process end with the code, once the result has been printed.
func exit(code int, err error) error {
	if code == uninstall.ExitClean || code == uninstall.ExitError {
		return err
	}
	return exitCode(code)
}

func (r *reporter) print(cmd *cobra.Command, report *uninstall.Report, shown []string) error {
	out := cmd.OutOrStdout()
	if r.format != ui.Text {
		return ui.Encode(out, r.format, report)
	}
	summary := ui.Summary{Palette: r.color.Palette(out), Verbose: r.verbose, Width: ui.Width(out), Shown: shown, Now: time.Now()}
	if !r.allNamespaces {
		summary.Namespace = r.Namespace()
	}
	return summary.Print(out, report)
}
