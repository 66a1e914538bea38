package facts

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Deployments returns the live objects that ask a deployer for a release.
func (c *Cluster) Deployments() []*kube.Object {
	var live []*kube.Object
	for _, kind := range kube.DeploymentKinds {
		live = append(live, c.In(kube.Scope{Kind: kind})...)
	}
	return slices.DeleteFunc(live, (*kube.Object).Deleting)
}

// DeploymentAskingFor returns a live deployment that names the release, or that could not be read.
func (f *Facts) DeploymentAskingFor(id kube.ReleaseID) (found *kube.Object) {
	for _, o := range f.Cluster.Deployments() { // no early end: each one that is unread leaves its question
		if !f.Cluster.SpecKnown(o) || slices.ContainsFunc(o.Spec.AsksFor, id.MayBe) {
			found = o
		}
	}
	return found
}

// AskForDeployments asks for their listings in the namespace. "" is all.
func (f *Facts) AskForDeployments(namespace string) {
	for _, kind := range kube.DeploymentKinds {
		f.Cluster.Ask(kube.Scope{Kind: kind, Namespace: namespace})
	}
}

// HasSuccessor reports whether the deployment has let go of an earlier release, because another one of its own is
// installed, or because it is for another cluster.
func (f *Facts) HasSuccessor(deployment *kube.Object) bool {
	if !f.Cluster.SpecKnown(deployment) {
		return false
	}
	f.Others.Read(deployment.Namespace)
	asked := deployment.Spec.AsksFor
	return len(asked) == 0 || slices.ContainsFunc(f.Others.All(), func(other *inventory.Inventory) bool {
		return other.InstalledBy(deployment) || other.Name == asked[0].Name
	})
}

// mayBeAskedFor reports whether a live deployment names the release, or is named by the object's marks, or that cannot be
// ruled out. Flux repairs a failed install by uninstalling it, and installs again later.
func (f *Facts) mayBeAskedFor(o *kube.Object, id kube.ReleaseID) bool {
	f.AskForDeployments("")
	marked := &inventory.Inventory{Marks: sets.New(kube.MarksOf(o.Labels, o.Annotations)...)}
	return f.DeploymentAskingFor(id) != nil || !f.Cluster.Complete("", kube.DeploymentKinds...) || slices.ContainsFunc(f.Cluster.Deployments(), func(deployment *kube.Object) bool {
		return marked.InstalledBy(deployment) && !f.HasSuccessor(deployment)
	})
}
