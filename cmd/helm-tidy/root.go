package main

import (
	"os"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"helm.sh/helm/v3/pkg/cli"
	"k8s.io/klog/v2"

	"github.com/helm-tidy/helm-tidy/internal/ui"
)

// globals are Helm's global flags, which it passes on as arguments or as HELM_* variables.
type globals struct {
	*cli.EnvSettings
	color ui.ColorMode
}

func newRootCommand() *cobra.Command {
	klog.SetLogger(logr.Discard()) // client-go logs what the report says better

	root := &cobra.Command{
		Use:         "helm-tidy",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "helm tidy"},
		Short:       "Uninstall Helm releases, and prove that nothing is left",
		Long: `Uninstall Helm releases, and prove that nothing is left.

Exit 0 means that everything of the release is gone or listed as kept, and that
nothing of anyone else's was touched.`,
		Example: `  # Install with tracking labels and Job TTLs
  helm tidy install shop ./chart -n demo

  # See what an uninstall would remove and keep, then do it
  helm tidy uninstall shop -n demo --dry-run
  helm tidy uninstall shop -n demo

  # Find what earlier uninstalls left behind
  helm tidy scan -A

  # Check that a chart leaves nothing
  helm tidy verify ./chart`,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
	}
	g := &globals{EnvSettings: cli.New(), color: ui.Auto}
	_ = g.color.Set(os.Getenv("HELM_COLOR")) // Helm too falls back on auto

	flags := root.PersistentFlags()
	g.AddFlags(flags)
	flags.Var(&g.color, "color", "use coloured output: never, auto or always")
	flags.Var(&g.color, "colour", "")
	flags.String("content-cache", "", "")
	for _, name := range []string{"colour", "content-cache", "registry-config", "repository-cache", "repository-config"} {
		flags.Lookup(name).Hidden = true // accepted because Helm has them
	}

	root.AddCommand(newUninstallCommand(g), newScanCommand(g), newSweepCommand(g), newPruneCommand(g), newDoctorCommand(g), newWatchCommand(g), newVerifyCommand(g), newVersionCommand())
	addRenderCommands(root, g.EnvSettings)
	cobra.CheckErr(root.RegisterFlagCompletionFunc("namespace", g.completeNamespaces))
	groupHelp(root)
	return root
}
