package plan

import (
	"maps"
	"slices"
)

// Doubt says why a release whose record has gone may not have been uninstalled. Many things look like an
// uninstall from the records alone: deleting them by hand, Fleet's keepResources, or Flux's repair of a failed install.
type Doubt struct {
	Cause  DoubtCause
	Detail string
	// Object is the live object that is the cause, if one is. The doubt lasts at least until that changes.
	Object *Object
}

// DoubtCause is a sort of Doubt.
type DoubtCause int

const (
	// Unreadable means that something which could show the release to be alive could not be read.
	Unreadable DoubtCause = iota
	// InstalledElsewhere means that another record has the release's name and namespace.
	InstalledElsewhere
	// StillAskedFor means that Flux or Fleet may install it again.
	StillAskedFor
	// AwaitsSuccessor means that Flux or Fleet is about to install the release under another name.
	AwaitsSuccessor
	// Abandoned means that the record has gone and the release's objects have not.
	Abandoned
)

func (p *planner) findDoubt() *Doubt {
	for _, rule := range p.Mode.doubts {
		if doubt := rule(p); doubt != nil {
			return doubt
		}
	}
	return nil
}

// installedElsewhere covers a record that has moved, as it does when Flux's storageNamespace changes.
func installedElsewhere(v view) *Doubt {
	release := v.release()
	for _, other := range v.otherReleases() {
		switch {
		case other.Name != release.Name:
		case !v.recordsRead(other.StorageNamespace), other.Corrupt:
			return &Doubt{Cause: Unreadable, Detail: "a record of that name in " + other.StorageNamespace + " could not be read"}
		case other.Namespace == release.Namespace:
			return &Doubt{Cause: InstalledElsewhere, Detail: "it is installed, with its record in " + other.StorageNamespace}
		}
	}
	return nil
}

// stillAskedFor looks everywhere that it may. It insists only on the listings in which the marks on the
// release's own objects say that its HelmRelease or BundleDeployment is.
func stillAskedFor(v view) *Doubt {
	release := v.release()
	askForDeployments(v, "")
	askForDeployments(v, release.StorageNamespace)
	var doubt *Doubt
	scope := release.Deployment().Scope()
	if release.DeployedBy() == Fleet {
		scope.Kind = FleetBundleDeployment
	}
	if scope != (Scope{}) {
		if v.ask(scope); !v.complete(scope.Namespace, scope.Kind) {
			doubt = &Doubt{Cause: Unreadable, Detail: "its " + scope.Kind.Kind + " could not be looked for"}
		}
	}
	if o := deploymentAskingFor(v, release.ReleaseID); o != nil {
		return &Doubt{Cause: StillAskedFor, Detail: o.Qualified() + " still asks for it", Object: o}
	}
	return doubt
}

// awaitsSuccessor covers the deployment that installed the release, whatever name it now asks for. After a rename, the
// new release may take over the old one's claims. Only its record can tell, so that has to be there first.
func awaitsSuccessor(v view) *Doubt {
	for _, o := range v.deployments() {
		if v.release().installedBy(o) && !hasSuccessor(v, o) {
			return &Doubt{Cause: AwaitsSuccessor, Detail: o.Qualified() + " installed it, and has not installed another release in its place yet", Object: o}
		}
	}
	return nil
}

// hasSuccessor reports whether the deployment has let go of an earlier release, because another one of its own is
// installed, or because it is for another cluster.
func hasSuccessor(v view, deployment *Object) bool {
	if !v.specKnown(deployment) {
		return false
	}
	v.recordsRead(deployment.Namespace)
	asked := deployment.Spec.AsksFor
	return len(asked) == 0 || slices.ContainsFunc(v.otherReleases(), func(other *Inventory) bool {
		return other.installedBy(deployment) || other.Name == asked[0].Name
	})
}

// markedByDeployer holds whether or not the deployer can be seen, because it may run in another cluster.
func markedByDeployer(v view) *Doubt {
	if deployer := v.release().DeployedBy(); deployer != NoDeployer {
		return &Doubt{Cause: StillAskedFor, Detail: string(deployer) + " installed it, perhaps from another cluster"}
	}
	return nil
}

// notUninstalled asks that nothing of the latest manifest lives on, and for some sign of an uninstall.
//
// An object that cannot be read may live on. That is tolerated only away from the record's namespace, and if another
// object has gone, so that a watcher with rights in one namespace can finish a chart that has a ClusterRole.
func notUninstalled(v view) *Doubt {
	release := v.release()
	var kept *Object
	var unread *Ref
	someGone := false
	for _, ref := range slices.SortedFunc(maps.Keys(release.Manifest), Ref.Compare) {
		switch o := v.byName(ref); {
		case !release.Manifest[ref].Latest:
		case o == nil && !v.complete(ref.Namespace, ref.Kind) && !v.typeOf(ref.Kind).ByName:
			if unread == nil || ref.Namespace == release.StorageNamespace {
				unread = &ref
			}
		case o == nil, o.Deleting():
			someGone = true
		case hasKeepPolicy(v, o), holdsData(o.Kind) && release.annotatedOn(o): // `helm tidy uninstall` keeps data
			kept = o
		case livesOn(v, o):
			return &Doubt{Cause: Abandoned, Detail: o.Qualified() + " lives on", Object: o}
		}
	}
	if o := ofUnseenRevision(v); o != nil {
		return &Doubt{Cause: Abandoned, Detail: o.Qualified() + " lives on", Object: o}
	}
	switch {
	case unread != nil && (unread.Namespace == release.StorageNamespace || !someGone):
		return &Doubt{Cause: Unreadable, Detail: unread.Qualified() + " could not be looked for"}
	case !someGone && kept != nil && !hasKeepPolicy(v, kept) && release.UninstallBegan.IsZero():
		return &Doubt{Cause: Abandoned, Detail: kept.Qualified() + " lives on", Object: kept}
	case !someGone && release.UninstallBegan.IsZero():
		return &Doubt{Cause: Abandoned, Detail: "no uninstall was seen, and nothing of its manifest has gone", Object: kept}
	}
	return nil
}

func hasKeepPolicy(v view, o *Object) bool {
	_, kept := keepPolicy(v, o, NoProof)
	return kept
}

// livesOn judges a live object that has a name from the latest manifest. Unless an uninstall was seen, the
// name is enough: another release may have adopted the object, and be using the hooks' objects too.
func livesOn(v view, o *Object) bool {
	_, ours := manifest(v, o)
	return v.release().UninstallBegan.IsZero() || v.release().annotatedOn(o) || (ours && !v.release().annotatedForOther(o))
}

// ofUnseenRevision returns a live object that Helm wrote for the release after the last revision that the
// inventory knows. The manifest that has gone was then not the release's last.
func ofUnseenRevision(v view) (found *Object) {
	release := v.release()
	for o := range v.objects() {
		if release.annotatedOn(o) && !release.Lists(o.Ref) && !o.Deleting() && len(o.Owners) == 0 && hasHelmAsManager(v, o) && !hasKeepPolicy(v, o) &&
			!slices.ContainsFunc(release.Stamped, o.Created.Before) && (found == nil || o.Compare(found.Ref) < 0) {
			found = o
		}
	}
	return found
}
