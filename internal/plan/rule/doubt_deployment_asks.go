package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// DeploymentAsks looks everywhere that it may. It insists only on the listings in which the marks on the
// release's own objects say that its HelmRelease or BundleDeployment is.
var DeploymentAsks = DoubtRule{
	Name: "DeploymentAsks",
	Doc:  "A HelmRelease, BundleDeployment or HelmChart still asks for the release, or cannot be looked for.",
	Finds: func(f *facts.Facts) *Doubt {
		release := f.Release
		f.AskForDeployments("")
		f.AskForDeployments(release.StorageNamespace)
		var doubt *Doubt
		scope := release.Deployment().Scope()
		if release.DeployedBy() == inventory.Fleet {
			scope.Kind = kube.FleetBundleDeployment
		}
		if scope != (kube.Scope{}) {
			if f.Cluster.Ask(scope); !f.Cluster.Complete(scope.Namespace, scope.Kind) {
				doubt = &Doubt{Cause: Unreadable, Detail: "its " + scope.Kind.Kind + " could not be looked for"}
			}
		}
		if o := f.DeploymentAskingFor(release.ReleaseID); o != nil {
			return &Doubt{Cause: StillAskedFor, Detail: o.Qualified() + " still asks for it", Object: o}
		}
		return doubt
	},
}
