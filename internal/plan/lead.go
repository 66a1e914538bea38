package plan

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

var instanceLabels = []string{track.Instance, track.LegacyInstance}

// leads reports whether something ties the object to the release. The strongest evidence decides,
// for or against. A lead alone deletes nothing.
func (p *planner) leads(o *Object) bool {
	release := p.Release
	if _, disowned := release.disowned(o); disowned {
		return false
	}
	if release.named(o) {
		return true
	}
	ours, theirs := p.listsOwner(o)
	if ours || theirs {
		return !theirs
	}
	if tracking := TrackingOf(o.Labels); tracking.Present() {
		if p.carries(o, tracking) {
			return true
		}
		if tracking.Release != "" && !release.Tracking.Has(tracking) {
			return false
		}
	}
	instance := instanceOf(o)
	if instance != "" && instance != release.Name && !release.Instances.Has(instance) {
		return false
	}
	if slices.ContainsFunc(p.Others, func(other *Release) bool { return other.selects(o) }) {
		return false
	}
	if release.selects(o) {
		return true
	}
	return release.livesIn(o.Namespace) && (instance == release.Name ||
		slices.ContainsFunc(o.Owners, func(owner Owner) bool { return p.prefixed(owner.Name, o.Namespace) }))
}

// hint is leads for the report alone, so it also takes evidence too weak to help delete anything.
func (p *planner) hint(o *Object) (detail string, ok bool) {
	if _, disowned := p.Release.disowned(o); disowned || isRecord(o) || everyNamespaceHas(o) {
		return "", false
	}
	if p.leads(o) {
		return "has the release's labels, but no proof that the release made it", true
	}
	if p.Release.Written.Has(o.Ref) {
		return "may have been written by the release, as one of its Roles names it", true
	}
	// Helm creates the CRDs, waits up to a minute for them to be served, and then stamps the release.
	if before := p.Release.SubchartsSince.Sub(o.Created); o.Kind == CRD && before > -2*time.Second && before < time.Minute {
		return "was created with the release, perhaps from a subchart's crds/, which Helm does not record", true
	}
	instance := instanceOf(o)
	if o.Namespace == "" && o.Kind != Namespace && o.Kind != Node && instance == p.Release.Name &&
		!slices.ContainsFunc(p.Others, func(other *Release) bool { return other.Name == instance }) {
		return "has the release's name in a label, but no proof that the release made it", true
	}
	if p.Release.livesIn(o.Namespace) && len(o.Owners) == 0 && instance == "" && p.prefixed(o.Name, o.Namespace) {
		return "is named after the release, but nothing proves that the release made it", true
	}
	return "", false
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
