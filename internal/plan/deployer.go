package plan

import "slices"

// Deployer is a tool that installs a release, and installs it again when it is missing. Inventories store the values.
type Deployer string

// The deployers.
const (
	NoDeployer Deployer = ""
	Flux       Deployer = flux
	Fleet      Deployer = "Fleet"
	K3s        Deployer = "k3s"
	// ClusterAPI's addon provider leaves no mark but its field manager, which operators that embed Helm share.
	ClusterAPI Deployer = "Cluster API or an operator"
)

// DeploymentKinds are the objects by which deployers are asked for a release.
var DeploymentKinds = []Kind{FluxHelmRelease, FleetBundleDeployment, K3sHelmChart}

// DeployedBy returns the deployer whose marks the release has.
func (r *Inventory) DeployedBy() Deployer {
	marked := func(key string) bool {
		return slices.ContainsFunc(r.Marks.UnsortedList(), func(mark Mark) bool { return mark.Key == key })
	}
	switch {
	case marked(fluxHelmRelease):
		return Flux
	case marked(fleetHash), r.FleetBundle != "":
		return Fleet
	}
	return r.Deployer
}

// Deployment returns the name of the object that asks the deployer for the release. The namespace is empty if the marks
// do not tell it, and the Ref is zero if they tell nothing.
func (r *Inventory) Deployment() Ref {
	var found []Ref
	for mark := range r.Marks {
		if mark.Key == fluxHelmRelease {
			found = append(found, Ref{Kind: FluxHelmRelease, Namespace: mark.Qualifier, Name: mark.Value})
		}
	}
	switch {
	case len(found) > 0:
		return slices.MinFunc(found, Ref.Compare)
	case r.FleetBundle != "":
		return Ref{Kind: FleetBundleDeployment, Name: r.FleetBundle}
	case r.Deployer == K3s:
		return Ref{Kind: K3sHelmChart, Name: r.Name}
	}
	return Ref{}
}

// installedBy reports whether the release's marks name the live deployment.
func (r *Inventory) installedBy(deployment *Object) bool {
	return (deployment.Kind == FleetBundleDeployment && deployment.Name == r.FleetBundle) ||
		(deployment.Kind == FluxHelmRelease && r.Marks.Has(Mark{Key: fluxHelmRelease, Value: deployment.Name, Qualifier: deployment.Namespace}))
}

// deployments returns the live objects that ask a deployer for a release.
func (p *planner) deployments() []*Object {
	var live []*Object
	for _, kind := range DeploymentKinds {
		live = append(live, p.within(Scope{Kind: kind})...)
	}
	return slices.DeleteFunc(live, (*Object).Deleting)
}

// deploymentAskingFor returns a live deployment that names the release, or that could not be read.
func deploymentAskingFor(v view, id ReleaseID) (found *Object) {
	for _, o := range v.deployments() { // no early end: each one that is unread leaves its question
		if !v.specKnown(o) || slices.ContainsFunc(o.Spec.AsksFor, id.mayBe) {
			found = o
		}
	}
	return found
}

// askForDeployments asks for their listings in the namespace. "" is all.
func askForDeployments(v view, namespace string) {
	for _, kind := range DeploymentKinds {
		v.ask(Scope{Kind: kind, Namespace: namespace})
	}
}
