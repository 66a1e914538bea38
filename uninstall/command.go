package uninstall

import (
	"slices"
	"strconv"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// command is a command line for the user to paste. A flag and its value are one element.
type command []string

const kubeconfigFlag = "--kubeconfig "

// String puts the kubeconfig last, as it is long and the least to think about.
func (c command) String() string {
	if i := slices.IndexFunc(c, func(flag string) bool { return strings.HasPrefix(flag, kubeconfigFlag) }); i >= 0 {
		c = slices.Concat(c[:i], c[i+1:], c[i:i+1])
	}
	return strings.Join(c, " ")
}

func (c command) with(flags ...string) command {
	c = slices.Clone(c)
	for _, flag := range flags {
		if !slices.Contains(c, flag) {
			c = append(c, flag)
		}
	}
	return c
}

func (c command) when(given bool, flag string) command {
	if !given {
		return c
	}
	return c.with(flag)
}

func (c *connection) tidy(words string, allNamespaces bool) command {
	return command{"helm tidy " + words}.when(allNamespaces, "-A").when(!allNamespaces, "-n "+plan.Quote(c.Namespace)).
		when(c.PinContext, "--kube-context "+plan.Quote(c.Context)).when(c.Server != "", "--kube-apiserver "+plan.Quote(c.Server)).
		when(c.Kubeconfig != "", kubeconfigFlag+plan.Quote(c.Kubeconfig))
}

func (c *connection) doctorCommand() command { return c.tidy("doctor", false).with("--probe") }

func (c command) withCommon(o Common) command {
	c = c.when(o.DeleteData, "--delete-data").when(o.ForcePods, "--force-pods").when(o.Strict, "--strict")
	for _, name := range o.RemoveFinalizers {
		c = c.with("--remove-finalizer " + plan.Quote(name))
	}
	return c
}

// uninstallCommand repeats every option that bears on what is deleted.
func (c *connection) uninstallCommand(name string, o Options) command {
	return c.tidy("uninstall "+name, false).
		when(o.Cascade == Foreground || o.Cascade == Orphan, "--cascade "+string(o.Cascade)).
		when(o.KeepHistory, "--keep-history").when(o.Description != "", "--description "+plan.Quote(o.Description)).
		when(o.NoHooks, "--no-hooks").when(o.DeleteCRDs, "--delete-crds").when(o.DeleteNamespace, "--delete-namespace").
		when(o.DeleteWebhooks, "--delete-webhooks").when(o.AllowCollateral, "--allow-collateral").withCommon(o.Common)
}

func (c *connection) sweepCommand(o SweepOptions) command {
	return c.tidy(strings.TrimSpace("sweep "+o.Release), o.AllNamespaces).
		when(o.Jobs, "--jobs").when(o.Selector != "", "-l "+plan.Quote(o.Selector)).
		when(o.Release == "" || o.MinAge > 0, "--min-age "+o.MinAge.String()).
		when(o.MaxDeletes != DefaultMaxDeletes, "--max-deletes "+strconv.Itoa(o.MaxDeletes)).withCommon(o.Common)
}

func (r *run) kubectl(verb string, ref plan.Ref) command {
	return command{"kubectl " + verb, r.view.Types[ref.Kind].Resource + "/" + plan.Quote(ref.Name)}.
		when(ref.Namespace != "", "-n "+ref.Namespace).when(r.PinContext, "--context "+plan.Quote(r.Context)).
		when(r.Server != "", "--server "+plan.Quote(r.Server)).when(r.Kubeconfig != "", kubeconfigFlag+plan.Quote(r.Kubeconfig))
}
