package main

import (
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/helm-tidy/helm-tidy/internal/duration"
	"github.com/helm-tidy/helm-tidy/internal/ui"
	"github.com/helm-tidy/helm-tidy/internal/watch"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

func newWatchCommand(g *globals) *cobra.Command {
	var o watch.Options
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Finish the uninstalls that Flux, Fleet, Terraform or plain Helm begin",
		Long: `Run until stopped, and remove what each uninstall leaves behind, whoever ran it.

The watcher never begins an uninstall, runs no hook, and writes no release record.
It keeps an inventory of each release in a ConfigMap, so an uninstall is finished
even if it happened while the watcher was down. Claims stay unless their Namespace
has the label helm-tidy/delete-data=true, and the watcher saw the uninstall happen.
CRDs and Namespaces always stay.

It is meant to run in the cluster, from the chart in deploy/sweeper. It must be
able to read Secrets, because that is where Helm keeps its records.`,
		Example: `  # Try it on one namespace, and change nothing
  helm tidy watch -n demo --dry-run --grace 5s

  # In the cluster, where Flux keeps its records in flux-system
  helm-tidy watch -A --trusted-namespaces flux-system --leader-elect -o json`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	format, allNamespaces := ui.Text, false
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if strings.HasPrefix(os.Getenv("HELM_DRIVER"), "sql") {
			return errors.New("HELM_DRIVER is sql, and the watcher can follow only records that are Secrets or ConfigMaps")
		}
		log, err := ui.NewLog(cmd.OutOrStdout(), format, g.color, g.Debug)
		if err != nil {
			return err
		}
		target, err := g.target(cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		if o.Log, o.Report = log.Logger, log.Report; !allNamespaces {
			o.Namespace = target.Namespace
		}
		if o.StateNamespace == "" {
			if o.StateNamespace = ownNamespace(o.Namespace); o.StateNamespace == "" {
				return errors.New("outside a pod, -A needs --state-namespace: a namespace for the inventories, in which only administrators may write ConfigMaps")
			}
		}
		return watch.Run(cmd.Context(), target.Config, o)
	}
	flags := cmd.Flags()
	flags.VarP(&format, "output", "o", "log as text or json")
	completeFlag(cmd, "output", string(ui.Text), string(ui.JSON))
	flags.BoolVarP(&allNamespaces, "all-namespaces", "A", false, "watch the records of all namespaces")
	flags.StringVar(&o.StateNamespace, "state-namespace", "", "where to keep the inventories; by default the pod's own namespace, or else the watched one")
	duration.Var(flags, &o.Grace, "grace", time.Minute, "how long a release must have been gone")
	flags.StringSliceVar(&o.TrustedNamespaces, "trusted-namespaces", nil, "namespaces, or patterns such as pr-*, whose records may reach beyond their own namespace")
	addDryRunFlag(flags, &o.DryRun, "log each plan, and change nothing")
	flags.IntVar(&o.MaxDeletes, "max-deletes", uninstall.DefaultMaxDeletes, "leave a release alone if it has more than this to delete")
	flags.BoolVar(&o.LeaderElect, "leader-elect", false, "work only while holding a Lease in the state namespace")
	flags.StringVar(&o.MetricsAddress, "metrics-bind-address", "", "serve /metrics at this `host:port`")
	flags.StringVar(&o.HealthAddress, "health-probe-bind-address", "", "serve /healthz and /readyz at this `host:port`")
	groupFlags(cmd, "What to finish", "all-namespaces", "trusted-namespaces", "grace", "max-deletes", "dry-run")
	groupFlags(cmd, "Running as a service", "state-namespace", "leader-elect", "metrics-bind-address", "health-probe-bind-address", "output")
	return cmd
}

// ownNamespace returns the namespace of the pod that the program runs in, if it uses that pod's credentials.
func ownNamespace(otherwise string) string {
	name, err := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
	if err != nil || os.Getenv("KUBECONFIG") != "" {
		return otherwise
	}
	return strings.TrimSpace(string(name))
}
