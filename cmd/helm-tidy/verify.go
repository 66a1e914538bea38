package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/helm-tidy/helm-tidy/internal/duration"
	"github.com/helm-tidy/helm-tidy/internal/ui"
	"github.com/helm-tidy/helm-tidy/internal/verify"
	"github.com/helm-tidy/helm-tidy/internal/wrap"
)

var setFlags = []string{"set", "set-string", "set-file", "set-json", "set-literal"}

func newVerifyCommand(g *globals) *cobra.Command {
	var (
		o       verify.Options
		offline bool
	)
	cmd := &cobra.Command{
		Use:   "verify CHART [-- HELM FLAG...]",
		Short: "Check that plain helm uninstall leaves nothing of a chart",
		Long: `Install, upgrade and uninstall a chart in a new namespace. Name each object that
plain 'helm uninstall' would have left, with its cause and the change to the
chart that cures it. Then remove all of it, and the namespace.

Use a test cluster. If an object that the chart renders outside its namespace
exists already, nothing is installed. Flags after -- go to Helm.

Exit codes:
  0  the chart leaves nothing but what --allow excuses
  1  an error, or a refusal
  2  the chart leaves something
  3  nothing was found, but a type could not be read`,
		Example: `  helm tidy verify ./chart -f ci/values.yaml

  # Upgrade from the last release, and accept that the data stays
  helm tidy verify ./chart --from shop-1.0.0.tgz --allow data

  # Without a cluster
  helm tidy verify ./chart --offline`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash != 1 && (dash >= 0 || len(args) != 1) {
				return errors.New("give one chart, as in: helm tidy verify ./chart")
			}
			return nil
		},
	}
	format, set := ui.Text, make([][]string, len(setFlags))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o.Chart.Ref, o.Helm.Stdin = args[0], cmd.InOrStdin()
		for i, values := range set {
			for _, value := range values {
				o.Helm.Flags = append(o.Helm.Flags, "--"+setFlags[i]+"="+value)
			}
		}
		o.Helm.Flags = append(o.Helm.Flags, args[1:]...)
		result := g.verify(cmd, o, offline)

		out := cmd.OutOrStdout()
		var err error
		if format == ui.Text {
			err = ui.Summary{Palette: g.color.Palette(out), Width: ui.Width(out)}.PrintVerification(out, result)
		} else {
			err = ui.Encode(out, format, result)
		}
		return cmp.Or(err, exit(result.ExitCode(), result.Err()))
	}
	addOutputFlag(cmd, &format)
	flags := cmd.Flags()
	flags.BoolVar(&offline, "offline", false, "use no cluster: judge the rendered chart, and miss what pods make while they run")
	flags.StringVar(&o.From.Ref, "from", "", "the `CHART` to install first and upgrade from; by default the same")
	flags.StringVar(&o.From.Version, "from-version", "", "the version to upgrade from, for a chart in a repository")
	flags.StringSliceVar(&o.Allow, "allow", nil, "excuse the objects that are left for this `REASON`, such as data, or that match Kind/name (repeatable)")
	duration.Var(flags, &o.Timeout, "timeout", 5*time.Minute, "time limit for each of the install, upgrade, uninstall and clean-up")
	flags.StringVar(&o.Chart.Version, "version", "", "the chart's version, for a chart in a repository")
	flags.StringSliceVarP(&o.Helm.ValueFiles, "values", "f", nil, "take values from this `file` or URL (repeatable)")
	for i, name := range setFlags {
		flags.StringArrayVar(&set[i], name, nil, "set `key=value`, as Helm's --"+name+" does (repeatable)")
	}
	groupFlags(cmd, "The check", "offline", "from", "from-version", "allow", "timeout", "output")
	groupFlags(cmd, "As in helm install", append(slices.Clip(setFlags), "values", "version")...)
	completeFlag(cmd, "allow", verify.Reasons()...)
	return cmd
}

func (g *globals) verify(cmd *cobra.Command, o verify.Options, offline bool) *verify.Verification {
	var err error
	if o.Helm.Path, err = wrap.HelmPath(); err != nil {
		return verify.Failed(err)
	}
	if cmd.Flags().Changed("from") && o.From.Ref == "" { // an unset variable in a script
		return verify.Failed(errors.New("--from is empty"))
	}
	for name, value := range g.EnvVars() {
		o.Helm.Env = append(o.Helm.Env, name+"="+value)
	}
	if offline {
		return verify.Offline(cmd.Context(), o)
	}
	meter := ui.NewMeter(cmd.ErrOrStderr(), g.color)
	defer meter.Close()
	target, err := g.target(meter)
	if err != nil {
		return verify.Failed(fmt.Errorf("%w; --offline needs no cluster", err))
	}
	target.Progress = meter.Show
	return verify.OnCluster(cmd.Context(), target, o)
}
