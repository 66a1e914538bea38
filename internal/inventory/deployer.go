package inventory

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Deployer is a tool that installs a release, and installs it again when it is missing. Inventories store the values.
type Deployer string

// The deployers.
const (
	NoDeployer Deployer = ""
	Flux       Deployer = kube.Flux
	Fleet      Deployer = "Fleet"
	K3s        Deployer = "k3s"
	// ClusterAPI's addon provider leaves no mark but its field manager, which operators that embed Helm share.
	ClusterAPI Deployer = "Cluster API or an operator"
)

// DeployedBy returns the deployer whose marks the release has.
func (r *Inventory) DeployedBy() Deployer {
	marked := func(key string) bool {
		return slices.ContainsFunc(r.Marks.UnsortedList(), func(mark kube.Mark) bool { return mark.Key == key })
	}
	switch {
	case marked(kube.FluxNameLabel):
		return Flux
	case marked(kube.FleetHashLabel), r.FleetBundle != "":
		return Fleet
	}
	return r.Deployer
}

// Deployment returns the name of the object that asks the deployer for the release. The namespace is empty if the marks
// do not tell it, and the Ref is zero if they tell nothing.
func (r *Inventory) Deployment() kube.Ref {
	var found []kube.Ref
	for mark := range r.Marks {
		if mark.Key == kube.FluxNameLabel {
			found = append(found, kube.Ref{Kind: kube.FluxHelmRelease, Namespace: mark.Qualifier, Name: mark.Value})
		}
	}
	switch {
	case len(found) > 0:
		return slices.MinFunc(found, kube.Ref.Compare)
	case r.FleetBundle != "":
		return kube.Ref{Kind: kube.FleetBundleDeployment, Name: r.FleetBundle}
	case r.Deployer == K3s:
		return kube.Ref{Kind: kube.K3sHelmChart, Name: r.Name}
	}
	return kube.Ref{}
}

// InstalledBy reports whether the release's marks name the live deployment.
func (r *Inventory) InstalledBy(deployment *kube.Object) bool {
	return (deployment.Kind == kube.FleetBundleDeployment && deployment.Name == r.FleetBundle) ||
		(deployment.Kind == kube.FluxHelmRelease && r.Marks.Has(kube.Mark{Key: kube.FluxNameLabel, Value: deployment.Name, Qualifier: deployment.Namespace}))
}
