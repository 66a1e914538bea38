package uninstall

import (
	"strconv"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/hint"
)

func (c *connection) pinned() hint.Cluster {
	return hint.Cluster{Context: c.Context, PinContext: c.PinContext, Server: c.Server, Kubeconfig: c.Kubeconfig}
}

func (c *connection) tidy(words string, allNamespaces bool) hint.Command {
	return c.pinned().Tidy(words, c.Namespace, allNamespaces)
}

func withCommon(c hint.Command, o Common) hint.Command {
	c = c.When(o.DeleteData, "--delete-data").When(o.ForcePods, "--force-pods").When(o.Strict, "--strict").
		When(o.DeleteAbandoned, "--delete-abandoned")
	for _, name := range o.RemoveFinalizers {
		c = c.With("--remove-finalizer " + hint.Quote(name))
	}
	return c
}

// uninstallCommand repeats every option that bears on what is deleted.
func (c *connection) uninstallCommand(name string, o Options) hint.Command {
	command := c.tidy("uninstall "+name, false).
		When(o.Cascade == Foreground || o.Cascade == Orphan, "--cascade "+string(o.Cascade)).
		When(o.KeepHistory, "--keep-history").When(o.Description != "", "--description "+hint.Quote(o.Description)).
		When(o.NoHooks, "--no-hooks").When(o.DeleteCRDs, "--delete-crds").When(o.DeleteNamespace, "--delete-namespace").
		When(o.DeleteWebhooks, "--delete-webhooks").When(o.DeleteGenerated, "--delete-generated").When(o.DeleteAll, "--delete-all").
		When(o.Chart != "", "--chart "+hint.Quote(o.Chart)).When(o.Chart != "" && o.PlainHTTP, "--plain-http").When(o.AllowCollateral, "--allow-collateral").
		When(o.AllowProtected, "--allow-protected")
	return withCommon(command, o.Common)
}

func (c *connection) sweepCommand(o SweepOptions) hint.Command {
	command := c.tidy(strings.TrimSpace("sweep "+o.Release), o.AllNamespaces).
		When(o.Jobs, "--jobs").When(o.OldestFirst, "--oldest-first").When(o.Selector != "", "-l "+hint.Quote(o.Selector)).
		When(o.DeleteGenerated, "--delete-generated").When(o.DeleteCRDs, "--delete-crds").When(o.DeleteAll, "--delete-all").
		When(o.Release == "" || o.MinAge > 0, "--min-age "+o.MinAge.String()).
		When(o.MaxDeletes != DefaultMaxDeletes, "--max-deletes "+strconv.Itoa(o.MaxDeletes))
	return withCommon(command, o.Common)
}

func (c *connection) pruneCommand(name string, o PruneOptions) hint.Command {
	return withCommon(c.tidy("prune "+name, false).When(o.MinAge > 0, "--min-age "+o.MinAge.String()), o.Common)
}
