package facts

import (
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Contents is what a CRD or Namespace would take with it that is not planned for removal.
type Contents struct {
	Container *kube.Object
	Objects   []*kube.Object // inside it
	// Dependents are outside it, but the collector takes them with those that are inside.
	Dependents []*kube.Object
	Unread     []string // the types that may hide more
}

// Any reports whether there is collateral, or it cannot be ruled out.
func (c Contents) Any() bool { return len(c.Objects)+len(c.Unread) > 0 }

func (c Contents) String() string {
	if len(c.Objects) == 0 {
		return "may hold other objects: " + hint.Enumerate(c.Unread, 3) + " could not be read"
	}
	names := make([]string, len(c.Objects))
	for i, o := range c.Objects {
		if names[i] = o.String(); c.Container.Kind == kube.CRD {
			names[i] = o.Qualified()
		}
	}
	if len(c.Dependents) == 0 {
		return "holds " + hint.Enumerate(names, 5)
	}
	owned := make([]string, len(c.Dependents))
	for i, o := range c.Dependents {
		owned[i] = o.Qualified()
	}
	return "holds " + hint.Enumerate(names, 5) + ", and would also take what is owned from there: " + hint.Enumerate(owned, 5)
}

// OtherReleasesIn names the releases that have their records in a Namespace. It costs far less than Contents.
func (f *Facts) OtherReleasesIn(container *kube.Object) (names []string) {
	if container.Kind != kube.Namespace || f.goesWhole(container) {
		return nil
	}
	for _, kind := range []kube.Kind{kube.Secret, kube.ConfigMap} {
		for _, l := range f.Cluster.world.listingsIn(kube.Scope{Kind: kind, Namespace: container.Name}) {
			names = slices.Grow(names, len(l.helmRecords()))
			for _, record := range l.helmRecords() {
				if record.release != f.Release.Name && !f.Run.Goes(record.uid) {
					names = append(names, record.release)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (f *Facts) goesWhole(container *kube.Object) bool {
	return f.Run.Disposable && container.Ref == kube.Ref{Kind: kube.Namespace, Name: f.Release.Namespace}
}

// Contents returns what would go with the container and is not going by itself.
func (f *Facts) Contents(container *kube.Object) Contents {
	found := Contents{Container: container}
	if f.goesWhole(container) {
		return found
	}
	scopes := f.inside(container)
	if container.Kind == kube.Namespace {
		found.Unread = slices.DeleteFunc(f.Cluster.world.Undiscovered.UnsortedList(), f.apiGoes)
	} else if len(scopes) == 0 && !container.Deleting() {
		found.Unread = []string{container.Name} // a CRD that serves no version may still store objects
	}
	for _, scope := range scopes {
		f.Cluster.Ask(scope)
		if !f.Cluster.Listed(scope) {
			found.Unread = append(found.Unread, f.Cluster.Served()[scope.Kind].Resource)
		}
	}
	for _, scope := range scopes {
		for _, o := range f.Cluster.In(scope) {
			if !f.Run.Goes(o.UID) && !kube.EveryNamespaceHas(o) && !f.staleEndpoints(o) && !f.Release.Records.Has(o.Ref) {
				found.Objects = append(found.Objects, o)
			}
		}
	}
	slices.Sort(found.Unread)
	kube.SortByRef(found.Objects)
	return found
}

// apiGoes reports whether the group's APIServices all go, after which no Namespace can take its objects.
func (f *Facts) apiGoes(group string) bool {
	found := false
	for _, api := range f.Cluster.In(kube.Scope{Kind: kube.APIService}) {
		if _, served, _ := strings.Cut(api.Name, "."); served == group {
			if found = true; !f.Run.Goes(api.UID) {
				return false
			}
		}
	}
	return found
}

func (f *Facts) inside(container *kube.Object) []kube.Scope {
	var scopes []kube.Scope
	for kind, served := range f.Cluster.Served() {
		switch {
		case served.ByName:
		case container.Kind == kube.Namespace && served.Namespaced:
			scopes = append(scopes, kube.Scope{Kind: kind, Namespace: container.Name})
		case container.Kind == kube.CRD && served.Resource == container.Name:
			scopes = append(scopes, kube.Scope{Kind: kind})
		}
	}
	return scopes
}

// staleEndpoints reports whether the object is Endpoints that Kubernetes itself wrote, for a Service that has gone.
func (f *Facts) staleEndpoints(o *kube.Object) bool {
	return o.Kind == kube.Endpoints && f.Cluster.ByName(kube.ServiceOf(o)) == nil &&
		!slices.ContainsFunc(o.Managers, func(name string) bool { return name != "kube-controller-manager" })
}
