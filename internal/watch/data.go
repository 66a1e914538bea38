package watch

import (
	"context"
	"errors"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// whyDataStays returns why the release's data stays even if its Namespace has the label helm-tidy/delete-data, or "".
func (f *followed) whyDataStays() string {
	switch deployer := f.unpacked().DeployedBy(); {
	case f.hasOldFormat():
		return "an earlier version of the watcher made its inventory, and did not note whether it is protected"
	case f.Protected:
		return "it has the label " + track.Protect
	case f.historyKept:
		return "its history is kept"
	case !f.UninstallSeen:
		return "the watcher did not see the uninstall happen"
	case deployer != inventory.NoDeployer && !f.DeploymentSeen:
		return string(deployer) + " installed it, and was not seen to let go of it"
	}
	return ""
}

// seesDeployment reports whether the object that asks for the release is in this cluster. Only then does its absence later
// show that the deployer has let go. It discovers again because the deployer may have been installed after the watcher.
func (w *watcher) seesDeployment(ctx context.Context, release *inventory.Inventory) bool {
	ref := release.Deployment()
	if ref == (kube.Ref{}) {
		return false
	}
	found, err := w.client.Find(ctx, ref)
	if errors.Is(err, cluster.ErrNotServed) && w.client.Discover(ctx) == nil {
		found, _ = w.client.Find(ctx, ref) // what cannot be read has not been seen
	}
	return found != nil && len(found.Spec.AsksFor) > 0
}
