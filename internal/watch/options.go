package watch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

// Options are the flags of `helm-tidy watch`, and where its output goes.
type Options struct {
	Namespace         string // whose records to watch; empty is all
	StateNamespace    string
	Grace             time.Duration
	TrustedNamespaces []string
	DryRun            bool
	MaxDeletes        int
	LeaderElect       bool
	MetricsAddress    string // empty opens no port
	HealthAddress     string // likewise

	Log *slog.Logger
	// Report logs the report of one release. It is called concurrently.
	Report func(*uninstall.Report)
}

func (o Options) validate() error {
	errs := []error{plan.Trust(o.TrustedNamespaces).Validate()}
	if o.Grace < 0 {
		errs = append(errs, fmt.Errorf("--grace is %s: it cannot be negative", o.Grace))
	}
	if o.MaxDeletes < 0 {
		errs = append(errs, fmt.Errorf("--max-deletes is %d: it cannot be negative", o.MaxDeletes))
	}
	for flag, address := range map[string]string{"--metrics-bind-address": o.MetricsAddress, "--health-probe-bind-address": o.HealthAddress} {
		if _, _, err := net.SplitHostPort(address); err != nil && address != "" && address != "0" {
			errs = append(errs, fmt.Errorf("%s is %q: give host:port or :port", flag, address))
		}
	}
	return errors.Join(errs...)
}

// confinement returns the one namespace about which a record stored there is believed, or "" if it is trusted.
func (o Options) confinement(storageNamespace string) string {
	return plan.Trust(o.TrustedNamespaces).Confinement(storageNamespace)
}

func (o Options) scope() string {
	if o.Namespace == "" {
		return "all namespaces"
	}
	return "namespace " + o.Namespace
}

// leaseName differs between watchers that do different work, so that they can share a state namespace.
func (o Options) leaseName() string {
	name := strings.TrimSuffix("helm-tidy-watch."+o.Namespace, ".")
	if o.DryRun {
		return "dry-run." + name
	}
	return name
}

// checkAccess names every right that the watcher lacks and cannot work without.
func checkAccess(ctx context.Context, client *cluster.Client, o Options) error {
	for _, namespace := range []string{o.Namespace, o.StateNamespace} {
		if namespace != "" {
			if err := client.CheckNamespace(ctx, namespace); err != nil {
				return err
			}
		}
	}
	type right struct {
		verbs string
		kube.Scope
	}
	watched := func(kind kube.Kind) kube.Scope { return kube.Scope{Kind: kind, Namespace: o.Namespace} }
	state := func(kind kube.Kind) kube.Scope { return kube.Scope{Kind: kind, Namespace: o.StateNamespace} }
	rights := []right{{"list watch", watched(kube.Secret)}, {"list watch", watched(kube.ConfigMap)}, {"list", watched(kube.Pod)}, {"list", state(kube.ConfigMap)}}
	if !o.DryRun {
		rights = append(rights, right{"delete", watched(kube.Pod)}, right{"create update delete", state(kube.ConfigMap)})
	}
	if o.LeaderElect {
		rights = append(rights, right{"create", state(kube.Lease)})
	}
	var missing []string
	for _, needed := range rights {
		for verb := range strings.FieldsSeq(needed.verbs) {
			if allowed, err := client.May(ctx, verb, needed.Scope); err != nil {
				return fmt.Errorf("checking the watcher's rights: %w", err)
			} else if !allowed {
				missing = append(missing, verb+" "+client.Types()[needed.Kind].Resource+" in "+Options{Namespace: needed.Namespace}.scope())
			}
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the watcher may not %s. The chart in deploy/sweeper has the roles that it needs", strings.Join(slices.Compact(missing), "; "))
	}
	return nil
}
