package uninstall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/report"
)

// uninstallWithoutRecord sweeps by name, and fails as Helm does if there is nothing to remove.
func (c *connection) uninstallWithoutRecord(ctx context.Context, name string, options Options) *report.Draft {
	config := engine.Config{Task: plan.Task{Options: facts.Options{Cascade: propagation[options.Cascade]}}, CollectorWait: options.GCWait}
	config.Task.DeleteNamespace = c.namespaceWasDeleted(ctx, name, options)
	s := c.newSweeper(SweepOptions{
		Common: options.Common, Release: name, MaxDeletes: DefaultMaxDeletes,
		DeleteGenerated: options.DeleteGenerated, DeleteCRDs: options.DeleteCRDs, DeleteAll: options.DeleteAll,
	}, config, c.uninstallCommand(name, options))
	s.advise = func() { s.warnOfIgnoredFlags(options) }
	err := s.sweep(ctx)
	notFound := err == nil && !s.engine.Phase().DeletesBegun() && s.pending() == 0
	if notFound && !options.IgnoreNotFound {
		err = s.notFound()
	}
	draft := s.conclude(ctx, err)
	draft.Releases[0].NotFound = notFound
	return draft
}

// warnOfIgnoredFlags names those that need a record, or a mark in its place.
func (s *sweeper) warnOfIgnoredFlags(options Options) {
	unmarked := !slices.ContainsFunc(s.engine.Plan().Verdicts, func(v *plan.Verdict) bool { return v.Left != nil })
	ignored := hint.Command{}.When(options.DeleteCRDs && unmarked, "--delete-crds").When(options.DeleteNamespace && !s.engine.Task.DeleteNamespace, "--delete-namespace").
		When(options.DeleteWebhooks, "--delete-webhooks").When(options.KeepHistory, "--keep-history").When(options.Description != "", "--description").
		When(options.DeleteGenerated && unmarked, "--delete-generated").When(options.Chart != "", "--chart").When(options.AllowCollateral, "--allow-collateral")
	if len(ignored) > 0 {
		s.warn(fmt.Sprintf("Release %q has no record, so %s can have no effect.", s.release.Name, strings.Join(ignored, " and ")))
	}
	if options.DeleteAll && unmarked {
		s.warn(fmt.Sprintf("Release %q has no record, so --delete-all means no more than --delete-data.", s.release.Name))
	}
}

// namespaceWasDeleted reports whether the namespace is terminating, and is one that this uninstall would have deleted.
// It then took the record with it, and waiting for it is what is left of an interrupted run.
func (c *connection) namespaceWasDeleted(ctx context.Context, name string, options Options) bool {
	asked := options.DeleteNamespace || options.DeleteAll
	namespace, err := c.client.Get(ctx, kube.Ref{Kind: kube.Namespace, Name: c.Namespace}, cluster.Metadata)
	if err != nil {
		return asked // the run then looks for itself, and reports what it cannot read
	}
	if namespace == nil || !namespace.Deleting() {
		return false
	}
	id, _ := namespace.HelmRelease()
	return asked || id.Name == name
}

// notFound says where it looked, because the usual cause is the wrong namespace or context.
func (s *sweeper) notFound() error {
	message := fmt.Sprintf("not found in namespace %s of the cluster at %s", s.Namespace, s.Config.Host)
	if s.Context != "" {
		message += fmt.Sprintf(" (context %s)", s.Context)
	}
	var elsewhere []string
	for _, other := range s.namesakes() {
		if other.Namespace == other.StorageNamespace {
			elsewhere = append(elsewhere, other.Namespace)
		} else {
			elsewhere = append(elsewhere, other.Namespace+" (with its record in "+other.StorageNamespace+")")
		}
	}
	if len(elsewhere) > 0 {
		message += "; a release of that name is in " + hint.Enumerate(elsewhere, 3)
	}
	var flags optin.Flags
	left := slices.DeleteFunc(slices.Clone(s.engine.Plan().Verdicts), func(v *plan.Verdict) bool { return v.Flags == 0 })
	for _, v := range left {
		flags |= v.Flags
	}
	if flags.Has(optin.Abandoned) {
		flags = optin.Abandoned // its data is a second decision
	}
	if len(left) > 0 {
		message += fmt.Sprintf("; its record has gone, but it has left %s behind. To remove what it left, run: %s",
			engine.CountKinds(left, func(v *plan.Verdict) kube.Ref { return v.Ref }), s.command.With(flags.Names()...))
	}
	return errors.New(message)
}
