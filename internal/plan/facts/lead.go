package facts

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// Lead is how firmly labels, annotations or names tie an object to the release. A lead alone deletes nothing.
type Lead int

// The leads.
const (
	NoLead Lead = iota
	// LeadByName is only an owner named "<release>-…". For the release shop, the owner shop-2-web could as well be
	// of a release shop-2 that has gone. That is enough to do the collector's work, but not to use force.
	LeadByName
	FirmLead
)

func firmIf(tied bool) Lead {
	if tied {
		return FirmLead
	}
	return NoLead
}

// LeadTo lets the strongest evidence decide, for or against.
func (f *Facts) LeadTo(o *kube.Object) Lead {
	release := f.Release
	if disowned := release.AnnotatedForOther(o); disowned || release.AnnotatedOn(o) {
		return firmIf(!disowned)
	}
	if ours, theirs := f.listsOwner(o); ours != theirs { // after a rename, both may list it
		return firmIf(ours)
	}
	if tracking := kube.TrackingOf(o.Labels); tracking.Present() {
		if carried := f.TracksOnlyThisRelease(o, tracking); carried || (tracking.Release != "" && !release.Tracking.Has(tracking)) {
			return firmIf(carried)
		}
	}
	instance, home := kube.InstanceOf(o), release.LivesIn(o.Namespace)
	lead := NoLead
	switch {
	case instance != "" && instance != release.Name && !release.Instances.Has(instance):
	case release.Selects(o), home && instance == release.Name:
		lead = FirmLead
	case home && slices.ContainsFunc(o.Owners, func(owner kube.Owner) bool { return f.NamedAfterRelease(owner.Name, o.Namespace) }):
		lead = LeadByName
	}
	if lead != NoLead && slices.ContainsFunc(f.Others.All(), func(other *inventory.Inventory) bool { return other.Selects(o) }) {
		return NoLead
	}
	return lead
}

// TiedByOwnerNameOnly reports whether nothing but an owner's name makes the object the release's.
func (f *Facts) TiedByOwnerNameOnly(o *kube.Object, proof Proof) bool {
	return f.Release.Evidence != Nothing && proof.Is(OwedByCollector) && !proof.Is(OwnerGoes) && f.LeadTo(o) == LeadByName
}

// listsOwner reports whether this release, and whether another, lists one of the object's owners,
// or the workload that the owner is named after.
func (f *Facts) listsOwner(o *kube.Object) (ours, theirs bool) {
	for _, ref := range ownerRefs(o) {
		ours = ours || f.Release.Lists(ref)
		theirs = theirs || f.Others.ThatLists(ref) != nil
	}
	return ours, theirs
}

func ownerRefs(o *kube.Object) (refs []kube.Ref) {
	for _, owner := range o.Owners {
		refs = append(refs, kube.Ref{Kind: owner.Kind, Namespace: o.Namespace, Name: owner.Name}, kube.Ref{Kind: owner.Kind, Name: owner.Name})
		if cut := strings.LastIndexByte(owner.Name, '-'); cut > 0 {
			if parent, ok := namedAfter[owner.Kind]; ok {
				refs = append(refs, kube.Ref{Kind: parent, Namespace: o.Namespace, Name: owner.Name[:cut]})
			}
		}
	}
	return refs
}

// namedAfter maps a kind to the one whose controller names it "<own name>-<suffix>".
var namedAfter = map[kube.Kind]kube.Kind{kube.ReplicaSet: kube.Deployment, kube.Job: kube.CronJob}

// NamedAfterRelease reports whether the name is "<release>" or "<release>-…", and of no release with a longer name.
func (f *Facts) NamedAfterRelease(name, namespace string) bool {
	release := f.Release
	if !startsWith(name, release.Name) || !f.Cluster.Complete(namespace, witnesses...) {
		return false
	}
	for known := range f.releaseNames(namespace) {
		if len(known) > len(release.Name) && startsWith(name, known) && !release.Instances.Has(known) {
			return false
		}
	}
	return true
}

func startsWith(name, release string) bool {
	rest, ok := strings.CutPrefix(name, release)
	return ok && (rest == "" || rest[0] == '-')
}

// witnesses are the kinds that tell of a release whose record is gone, or is history.
var witnesses = []kube.Kind{kube.Pod, kube.ReplicaSet, kube.ControllerRevision, kube.Job, kube.Service, kube.Secret}

func (f *Facts) releaseNames(namespace string) sets.Set[string] {
	if f.knownNames == nil {
		f.knownNames = map[string]sets.Set[string]{}
		know := func(namespace string, names ...string) {
			if f.knownNames[namespace] == nil {
				f.knownNames[namespace] = sets.New[string]()
			}
			f.knownNames[namespace].Insert(names...)
		}
		for _, other := range f.Others.All() {
			know(other.Namespace, other.Name)
		}
		for o := range f.Cluster.All() {
			if !slices.Contains(witnesses, o.Kind) {
				continue
			}
			know(o.Namespace, o.Annotations[track.HelmReleaseName], o.Labels[track.Release], kube.InstanceOf(o))
			if kube.IsRecord(o) {
				know(o.Namespace, o.Labels["name"])
			}
		}
	}
	return f.knownNames[namespace]
}
