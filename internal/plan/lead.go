package plan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

var instanceLabels = []string{track.Instance, track.LegacyInstance}

// lead is how firmly something ties an object to the release. A lead alone deletes nothing.
type lead int

const (
	noLead lead = iota
	// byName is only an owner named "<release>-…", which a vanished release with a longer name would
	// explain as well. It is enough for what the collector owes anyway, and not for force.
	byName
	firm
)

func firmIf(tied bool) lead {
	if tied {
		return firm
	}
	return noLead
}

func (p *planner) leads(o *Object) bool { return p.lead(o) != noLead }

// lead lets the strongest evidence decide, for or against.
func (p *planner) lead(o *Object) lead {
	release := p.Release
	if _, disowned := release.disowned(o); disowned || release.named(o) {
		return firmIf(!disowned)
	}
	if ours, theirs := p.listsOwner(o); ours || theirs {
		return firmIf(!theirs)
	}
	if tracking := TrackingOf(o.Labels); tracking.Present() {
		if carried := p.carries(o, tracking); carried || (tracking.Release != "" && !release.Tracking.Has(tracking)) {
			return firmIf(carried)
		}
	}
	instance, home := instanceOf(o), release.livesIn(o.Namespace)
	switch {
	case instance != "" && instance != release.Name && !release.Instances.Has(instance),
		slices.ContainsFunc(p.Others, func(other *Release) bool { return other.selects(o) }):
		return noLead
	case release.selects(o), home && instance == release.Name:
		return firm
	case home && slices.ContainsFunc(o.Owners, func(owner Owner) bool { return p.prefixed(owner.Name, o.Namespace) }):
		return byName
	}
	return noLead
}

// doubtful reports whether nothing but an owner's name makes the object the release's.
func (p *planner) doubtful(o *Object, proof Reason) bool {
	return p.Release != nil && (proof == ReasonDangling || proof == ReasonForeground) && p.lead(o) == byName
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
func (p *planner) listsOwner(o *Object) (ours, theirs bool) {
	for _, owner := range o.Owners {
		refs := []Ref{{Kind: owner.Kind, Namespace: o.Namespace, Name: owner.Name}, {Kind: owner.Kind, Name: owner.Name}}
		if cut := strings.LastIndexByte(owner.Name, '-'); cut > 0 {
			if parent, ok := namedAfter[owner.Kind]; ok {
				refs = append(refs, Ref{Kind: parent, Namespace: o.Namespace, Name: owner.Name[:cut]})
			}
		}
		for _, ref := range refs {
			ours = ours || p.Release.Lists(ref)
			theirs = theirs || p.listedBy[ref] != nil
		}
	}
	return ours, theirs
}

// namedAfter maps a kind to the one whose controller names it "<own name>-<suffix>".
var namedAfter = map[Kind]Kind{ReplicaSet: Deployment, Job: CronJob}

// selects reports whether one of the release's workloads would take the object for its own.
func (r *Release) selects(o *Object) bool {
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

// prefixed reports whether the name is "<release>" or "<release>-…", and of no release with a longer name.
func (p *planner) prefixed(name, namespace string) bool {
	if !startsWith(name, p.Release.Name) || !p.allComplete(witnesses, namespace) {
		return false
	}
	for known := range p.releaseNames(namespace) {
		if len(known) > len(p.Release.Name) && startsWith(name, known) && !p.Release.Instances.Has(known) {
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
