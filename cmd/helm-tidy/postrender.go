package main

import (
	"cmp"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/helm-tidy/helm-tidy/internal/wrap"
	"github.com/helm-tidy/helm-tidy/postrender"
)

func newPostRenderCommand() *cobra.Command {
	var renderer postrender.Renderer
	cmd := &cobra.Command{
		Use:   "post-render",
		Short: "Add tracking labels and Job TTLs to manifests, from stdin to stdout",
		Long: `Label workloads and hooks with their release, and give Jobs a time to live.

The input is a stream of manifests or a KRM ResourceList. Documents that need no
edit pass byte for byte. On bad input nothing is printed on stdout.

Hook Jobs and the Jobs of CronJobs get the TTL, which removes failed Jobs too. A
plain Job gets it only with --job-ttl-scope all, because once it has been removed
it runs again at the next upgrade.`,
		Example: `  # Helm 4
  helm install shop ./chart --post-renderer helm-tidy --post-renderer-args --job-ttl=1h

  # Helm 3
  helm install shop ./chart --post-renderer helm --post-renderer-args tidy

  # In a pipeline
  helm template shop ./chart | helm tidy post-render --release-name shop`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			actAsFilter(&renderer)
			if !wrap.Wrapped() {
				return renderer.Render(cmd.OutOrStdout(), cmd.InOrStdin())
			}
			if ok, err := wrap.PostRender(cmd.Context(), cmd.OutOrStdout(), cmd.InOrStdin()); !ok {
				return cmp.Or[error](err, exitCode(1))
			}
			return nil
		},
	}
	renderer.AddFlags(cmd.Flags())
	completeRendererFlags(cmd)
	return cmd
}

// actAsFilter sets the process up for a command that only reads stdin and writes stdout.
func actAsFilter(renderer *postrender.Renderer) {
	signal.Reset(os.Interrupt, syscall.SIGTERM) // there is nothing to clean up, and a read cannot be cancelled
	// Parsing makes much garbage and keeps little, so the default pace of collection doubles the time.
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(800)
		debug.SetMemoryLimit(160 << 20)
	}
	renderer.ReleaseName = cmp.Or(renderer.ReleaseName, os.Getenv("HELM_TIDY_RELEASE"))
}

func completeRendererFlags(cmd *cobra.Command) {
	completeWith(cmd, "job-ttl", "off", "1h", "24h", "168h")
	completeWith(cmd, "job-ttl-scope", string(postrender.AllJobs), string(postrender.TransientJobs))
}

func completeWith(cmd *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}
