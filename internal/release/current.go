package release

import (
	"context"
	"slices"

	helm "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

func (s stamp) storedAs() plan.ReleaseID {
	return plan.ReleaseID{Name: s.release, Namespace: s.ref.Namespace}
}

// currentStamps returns the revisions that still claim their objects. A superseded one does if it is its release's
// latest: the newer record has been lost, and Helm upgrades from this one. None does if the latest is uninstalled, although
// Helm leaves the one before a failed upgrade marked deployed. No label selector can express that.
func currentStamps(ctx context.Context, d driver, namespace string, selector labels.Selector) ([]stamp, error) {
	stamps, err := stampsOf(ctx, d, namespace, selector)
	latest := map[plan.ReleaseID]stamp{}
	for _, s := range stamps {
		if s.revision >= latest[s.storedAs()].revision {
			latest[s.storedAs()] = s
		}
	}
	return slices.DeleteFunc(stamps, func(s stamp) bool {
		last := latest[s.storedAs()]
		return s.status == helm.StatusUninstalled || last.status == helm.StatusUninstalled || (s.status == helm.StatusSuperseded && s != last)
	}), err
}
