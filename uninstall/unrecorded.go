package uninstall

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// uninstallWithoutRecord sweeps by name, and fails as Helm does if there is nothing to remove.
func (c *connection) uninstallWithoutRecord(ctx context.Context, name string, options Options) *Report {
	config := engine.Config{Task: plan.Task{Options: plan.Options{Cascade: propagation[options.Cascade]}}, CollectorWait: options.GCWait}
	s := c.newSweeper(SweepOptions{Common: options.Common, Release: name, MaxDeletes: DefaultMaxDeletes}, config, c.uninstallCommand(name, options))
	ignored := hint.Command{}.When(options.DeleteCRDs, "--delete-crds").When(options.DeleteNamespace, "--delete-namespace").
		When(options.DeleteWebhooks, "--delete-webhooks").When(options.KeepHistory, "--keep-history").When(options.Description != "", "--description")
	if len(ignored) > 0 {
		s.warn(fmt.Sprintf("Release %q has no record, so %s can have no effect.", name, strings.Join(ignored, " and ")))
	}
	err := s.sweep(ctx)
	notFound := err == nil && !s.engine.Phase().DeletesBegun() && s.pending() == 0
	if notFound && !options.IgnoreNotFound {
		err = s.notFound()
	}
	report := s.conclude(ctx, err)
	report.Releases[0].NotFound = notFound
	return report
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
		message += "; a release of that name is in " + plan.Enumerate(elsewhere, 3)
	}
	return errors.New(message)
}
