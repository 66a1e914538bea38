package main

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/helm-tidy/helm-tidy/internal/duration"
	"github.com/helm-tidy/helm-tidy/internal/track"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

var choiceFlags = []string{"all", "selector", "older-than", "expired", "all-namespaces"}

func newUninstallCommand(g *globals) *cobra.Command {
	var o uninstall.Options
	cmd := &cobra.Command{
		Use:        "uninstall RELEASE... | CHOICE",
		Aliases:    []string{"del", "delete", "un"},
		SuggestFor: []string{"remove", "rm"},
		Short:      "Uninstall, remove what the garbage collector leaves, and prove the result",
		Long: `Uninstall releases, wait for the garbage collector, remove what it leaves, and
prove the result. It takes every flag of 'helm uninstall', and works on any
release, whether or not it was installed through the post-renderer.

A release may be named NAMESPACE/NAME. With no record, its marked objects go.

In place of names, --all, -l, --older-than and --expired choose the releases. A
release must meet all that are given. A choice skips the releases that are
protected, or that a deployer such as Flux or Fleet manages. If nothing is
chosen, it exits 0.

If it is interrupted or runs out of time, the same command carries on.

Exit codes:
  0  clean: everything is gone, or is listed as kept
  1  an error, or a refusal made before any change
  2  something remains; the report says what holds it and what to run
  3  nothing is known to remain, but a type that the release uses could not be read`,
		Example: `  # See the plan, object by object
  helm tidy uninstall shop -n demo --dry-run -v

  # Uninstall, and keep the data and its passwords
  helm tidy uninstall shop -n demo

  # Leave the cluster as it was before the install, in a pipeline
  helm tidy uninstall shop -n demo --delete-all --chart ./shop --ignore-not-found -o json

  # Remove a whole environment
  helm tidy uninstall --all -n pr-17 --delete-all

  # Remove the releases that have passed their --release-ttl, in every namespace
  helm tidy uninstall --expired -A --delete-all`,
		Args: func(cmd *cobra.Command, args []string) error {
			// An unset variable in a script must not widen the choice.
			switch given := cmd.Flags().Changed; {
			case given("selector") && o.Selector == "":
				return errors.New("-l is empty, which would choose every release; if you mean that, give --all")
			case given("older-than") && o.OlderThan == 0:
				return errors.New("--older-than is 0, which would choose every release; if you mean that, give --all")
			case len(args) == 0 && !slices.ContainsFunc(choiceFlags, given):
				return errors.New("name the release to uninstall, as in: helm tidy uninstall shop -n demo; or choose releases with --all, -l, --older-than or --expired")
			}
			return nil
		},
		ValidArgsFunction: g.completeReleases,
	}
	reporter := newReporter(cmd, g)
	cmd.RunE = func(cmd *cobra.Command, releases []string) error {
		if cmd.Flags().Changed("chart") && o.Chart == "" { // an unset variable in a script
			return errors.New("--chart is empty")
		}
		reporter.allNamespaces = o.AllNamespaces
		return reporter.run(cmd, func(target uninstall.Target) *uninstall.Report {
			return uninstall.Run(cmd.Context(), target, o, releases...)
		})
	}

	flags := cmd.Flags()
	addLookFlags(flags, &o.Common)
	addDeleteFlags(flags, &o.Common)
	flags.StringVar((*string)(&o.Cascade), "cascade", string(uninstall.Background), "what becomes of dependents: background, foreground or orphan")
	flags.StringVar(&o.Description, "description", "", "the description for the history that --keep-history keeps")
	flags.BoolVar(&o.IgnoreNotFound, "ignore-not-found", false, "treat a release that is not found as uninstalled")
	flags.BoolVar(&o.KeepHistory, "keep-history", false, "mark the release as uninstalled, and keep its history")
	flags.BoolVar(&o.NoHooks, "no-hooks", false, "do not run the delete hooks")
	flags.VarPF(new(waitFlag), "wait", "", "accepted for Helm's sake: tidy always waits").NoOptDefVal = "true"
	duration.Var(flags, &o.GCWait, "gc-wait", time.Second, "how long the garbage collector gets before tidy does its work")
	flags.BoolVar(&o.DeleteData, "delete-data", false, "also remove claims and volumes, the Secrets that their pods use, and hooks that are Secrets or custom resources")
	flags.BoolVar(&o.DeleteCRDs, "delete-crds", false, "also remove the CRDs from crds/ or hooks, where nobody else has objects of them")
	flags.BoolVar(&o.DeleteNamespace, "delete-namespace", false, "also remove the release's namespace, if nothing else is in it")
	flags.BoolVar(&o.DeleteWebhooks, "delete-webhooks", false, "also remove webhook configurations and APIServices that point only at the release's Services")
	flags.BoolVar(&o.DeleteGenerated, "delete-generated", false, "also remove what the release made while it ran, such as its webhook's TLS Secret")
	flags.BoolVar(&o.DeleteAll, "delete-all", false, "every --delete-* flag but --delete-abandoned; also takes the unused CRDs that the chart marks keep")
	flags.StringVar(&o.Chart, "chart", "", "the release's `CHART` (folder, archive, repo/name or oci://), to find the CRDs of its subcharts")
	flags.BoolVar(&o.PlainHTTP, "plain-http", false, "fetch --chart from an OCI registry that has no TLS")
	flags.BoolVar(&o.AllowCollateral, "allow-collateral", false, "go ahead although a CRD or Namespace in the manifest would take other objects with it")
	flags.BoolVar(&o.AllowProtected, "allow-protected", false, "uninstall a named release although it has the label "+track.Protect)
	flags.BoolVar(&o.All, "all", false, "choose every release in the namespace")
	flags.StringVarP(&o.Selector, "selector", "l", "", "choose the releases whose labels match, as 'helm list -l' does")
	duration.Var(flags, &o.OlderThan, "older-than", 0, "choose the releases that were last deployed longer ago than this, such as 3d")
	flags.BoolVar(&o.Expired, "expired", false, "choose the releases that were last deployed longer ago than their label "+track.ReleaseTTL)
	flags.BoolVarP(&o.AllNamespaces, "all-namespaces", "A", false, "choose in every namespace; needs --expired, or -l with a label that the releases must have")
	flags.StringSliceVar(&o.TrustedNamespaces, "trusted-namespaces", nil, "with -A, the namespaces, or patterns such as pr-*, whose releases may have delete hooks or objects elsewhere")
	groupFlags(cmd, "Choosing releases", append(slices.Clip(choiceFlags), "trusted-namespaces")...)
	groupFlags(cmd, "Removing more", "delete-all", "delete-data", "delete-crds", "delete-generated", "delete-namespace", "delete-webhooks", "delete-abandoned", "chart", "plain-http")
	groupFlags(cmd, "When it refuses, or something is stuck", "allow-collateral", "allow-protected", "force-pods", "remove-finalizer", "gc-wait")
	groupFlags(cmd, "As in helm uninstall", "cascade", "description", "dry-run", "ignore-not-found", "keep-history", "no-hooks", "timeout", "wait")
	groupFlags(cmd, "The report", "output", "verbose", "strict")
	completeFlag(cmd, "cascade", string(uninstall.Background), string(uninstall.Foreground), string(uninstall.Orphan))
	return cmd
}

// waitFlag takes Helm 3's booleans and Helm 4's strategies.
type waitFlag string

func (w *waitFlag) String() string { return string(*w) }
func (*waitFlag) Type() string     { return "bool" }

func (w *waitFlag) Set(value string) error {
	if _, err := strconv.ParseBool(value); err != nil && !slices.Contains([]string{"watcher", "hookOnly", "legacy"}, value) {
		return errors.New("it must be true, false, watcher, hookOnly or legacy")
	}
	*w = waitFlag(value)
	return nil
}
