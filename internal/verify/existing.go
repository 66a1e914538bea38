package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// existing names those of the objects outside the release's namespace that the cluster has already, or returns "".
// The namespace itself counts too.
func (t *trial) existing(ctx context.Context, objects []object) (string, error) {
	outside := sets.New(t.namespace())
	for _, o := range objects {
		if _, served := t.client.Types()[o.Kind]; served && o.Namespace != t.name && o.body.GetName() != "" {
			outside.Insert(o.Ref)
		}
	}
	var existing []string
	for _, ref := range slices.SortedFunc(maps.Keys(outside.Difference(t.absent)), kube.Ref.Compare) {
		switch found, err := t.client.Get(ctx, ref, cluster.Metadata); {
		case err != nil:
			return "", fmt.Errorf("cannot tell whether %s exists already: %w", ref.Qualified(), err)
		case found != nil:
			existing = append(existing, ref.Qualified())
		default:
			t.absent.Insert(ref)
		}
	}
	return hint.Enumerate(existing, 10), nil
}

// lookedUp renders the chart with `lookup` reading the cluster, which can add objects. It returns none if Helm cannot
// do that: Helm before 3.13 lacks the flag, Helm 4 refuses a kind whose CRD the chart has yet to install, and a fault
// of the chart is for the install or the upgrade to report.
func (t *trial) lookedUp(ctx context.Context, chart Chart, flags ...string) []object {
	objects, _ := t.template(ctx, chart, slices.Concat(flags, t.capabilities, []string{"--dry-run=server"})...)
	(&rendering{install: objects}).place(t.name, t.client.Types())
	return objects
}

// checkUpgrade looks again, because `lookup` now also finds what the install has made.
func (t *trial) checkUpgrade(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	existing, err := t.existing(ctx, t.lookedUp(ctx, t.Chart, "--is-upgrade"))
	if existing != "" {
		return fmt.Errorf("the upgrade renders what the cluster has already: %s. Verify could change or delete that, so it did not upgrade. "+
			"Use a cluster without it, or --offline", existing)
	}
	return err
}
