package plan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

var instanceLabels = []string{track.Instance, track.LegacyInstance}

// lead is how firmly labels, annotations or names tie an object to the release. A lead alone deletes nothing.
type lead int

const (
	noLead lead = iota
	// byName is only an owner named "<release>-…". For the release shop, the owner shop-2-web could as well be
	// of a release shop-2 that has gone. That is enough to do the collector's work, but not to use force.
	byName
	firm
)

func firmIf(tied bool) lead {
	if tied {
		return firm
	}
	return noLead
}

// withLead limits a proof that says nothing of whose an object is to those that a lead ties to the release.
func withLead(rule proofRule) proofRule {
	return func(v view, o *Object) (Proof, bool) {
		if leadTo(v, o) == noLead {
			return NoProof, false
		}
		return rule(v, o)
	}
}

// leadTo lets the strongest evidence decide, for or against.
func leadTo(v view, o *Object) lead {
	release := v.release()
	if disowned := release.annotatedForOther(o); disowned || release.annotatedOn(o) {
		return firmIf(!disowned)
	}
	if ours, theirs := listsOwner(v, o); ours != theirs { // after a rename, both may list it
		return firmIf(ours)
	}
	if tracking := TrackingOf(o.Labels); tracking.Present() {
		if carried := tracksOnlyThisRelease(v, o, tracking); carried || (tracking.Release != "" && !release.Tracking.Has(tracking)) {
			return firmIf(carried)
		}
	}
	instance, home := instanceOf(o), release.livesIn(o.Namespace)
	switch {
	case instance != "" && instance != release.Name && !release.Instances.Has(instance),
		slices.ContainsFunc(v.otherReleases(), func(other *Inventory) bool { return other.selects(o) }):
		return noLead
	case release.selects(o), home && instance == release.Name:
		return firm
	case home && slices.ContainsFunc(o.Owners, func(owner Owner) bool { return namedAfterRelease(v, owner.Name, o.Namespace) }):
		return byName
	}
	return noLead
}

// tiedByOwnerNameOnly reports whether nothing but an owner's name makes the object the release's.
func tiedByOwnerNameOnly(v view, o *Object, proof Proof) bool {
	return v.release().Name != "" && (proof == ProofDangling || proof == ProofForeground) && leadTo(v, o) == byName
}

func instanceOf(o *Object) string {
	for _, key := range instanceLabels {
		if value := o.Labels[key]; value != "" {
			return value
		}
	}
	return ""
}

// listsOwner reports whether this release, and whether another, lists one of the object's owners,
// or the workload that the owner is named after.
func listsOwner(v view, o *Object) (ours, theirs bool) {
	for _, owner := range o.Owners {
		refs := []Ref{{Kind: owner.Kind, Namespace: o.Namespace, Name: owner.Name}, {Kind: owner.Kind, Name: owner.Name}}
		if cut := strings.LastIndexByte(owner.Name, '-'); cut > 0 {
			if parent, ok := namedAfter[owner.Kind]; ok {
				refs = append(refs, Ref{Kind: parent, Namespace: o.Namespace, Name: owner.Name[:cut]})
			}
		}
		for _, ref := range refs {
			ours = ours || v.release().Lists(ref)
			theirs = theirs || v.listedByOther(ref) != nil
		}
	}
	return ours, theirs
}

// namedAfter maps a kind to the one whose controller names it "<own name>-<suffix>".
var namedAfter = map[Kind]Kind{ReplicaSet: Deployment, Job: CronJob}

// selects reports whether one of the release's workloads would take the object for its own.
func (r *Inventory) selects(o *Object) bool {
	if o.Kind != Pod && o.Kind != ReplicaSet && o.Kind != ControllerRevision {
		return false
	}
	for ref, listing := range r.Manifest {
		if ref.Kind != Service && ref.Namespace == o.Namespace && listing.Selector != nil && listing.Selector.Matches(o.Labels) {
			return true
		}
	}
	return false
}

// namedAfterRelease reports whether the name is "<release>" or "<release>-…", and of no release with a longer name.
func namedAfterRelease(v view, name, namespace string) bool {
	release := v.release()
	if !startsWith(name, release.Name) || !v.complete(namespace, witnesses...) {
		return false
	}
	for known := range v.releaseNames(namespace) {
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
var witnesses = []Kind{Pod, ReplicaSet, ControllerRevision, Job, Service, Secret}

func (p *planner) releaseNames(namespace string) sets.Set[string] {
	if p.knownNames == nil {
		p.knownNames = map[string]sets.Set[string]{}
		know := func(namespace string, names ...string) {
			if p.knownNames[namespace] == nil {
				p.knownNames[namespace] = sets.New[string]()
			}
			p.knownNames[namespace].Insert(names...)
		}
		for _, other := range p.Others {
			know(other.Namespace, other.Name)
		}
		for _, o := range p.Objects {
			if !slices.Contains(witnesses, o.Kind) {
				continue
			}
			know(o.Namespace, o.Annotations[track.HelmReleaseName], o.Labels[track.Release], instanceOf(o))
			if isRecord(o) {
				know(o.Namespace, o.Labels["name"])
			}
		}
	}
	return p.knownNames[namespace]
}

func isRecord(o *Object) bool {
	return (o.Kind == Secret || o.Kind == ConfigMap) && o.Labels["owner"] == "helm" && strings.HasPrefix(o.Name, "sh.helm.release.")
}
