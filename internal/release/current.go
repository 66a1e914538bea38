package release

import (
	"context"
	"slices"

	helm "helm.sh/helm/v3/pkg/release"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

func (s stamp) storedAs() kube.ReleaseID {
	return kube.ReleaseID{Name: s.release, Namespace: s.ref.Namespace}
}

// currentStamps returns the revisions that still claim their objects. A superseded one does if it is its release's
// latest: the newer record has been lost, and Helm upgrades from this one. None does if the latest is uninstalled, although
// Helm leaves the one before a failed upgrade marked deployed. No label selector can express that.
func currentStamps(ctx context.Context, d driver, namespace, release string) ([]stamp, error) {
	stamps, err := stampsOf(ctx, d, namespace, release)
	current, _ := splitCurrent(stamps)
	return current, err
}

// splitCurrent also returns the releases that have only their history.
func splitCurrent(stamps []stamp) (current []stamp, histories []kube.ReleaseID) {
	latest := map[kube.ReleaseID]stamp{}
	for _, s := range stamps {
		if s.revision >= latest[s.storedAs()].revision {
			latest[s.storedAs()] = s
		}
	}
	for id, last := range latest {
		if last.status == helm.StatusUninstalled {
			histories = append(histories, id)
		}
	}
	return slices.DeleteFunc(stamps, func(s stamp) bool {
		last := latest[s.storedAs()]
		return s.status == helm.StatusUninstalled || last.status == helm.StatusUninstalled || (s.status == helm.StatusSuperseded && s != last)
	}), histories
}
