package plan

import (
	"slices"
	"time"
)

// listLeads lists what looks like the release's, so that nothing of it is left unmentioned.
func (p *planner) listLeads() {
	for _, o := range p.Objects {
		if p.verdicts[o.UID] != nil {
			continue
		}
		if objection, ok := p.suspect(o); ok {
			p.verdicts[o.UID] = &Verdict{Object: o, Objection: objection}
		}
	}
}

func (p *planner) suspect(o *Object) (Objection, bool) {
	if p.Release == nil {
		if p.Closed || len(o.Owners) == 0 || slices.ContainsFunc(o.Owners, p.ownerExists) {
			return Objection{}, false
		}
		return liveOwner(p, o, ReasonDangling, nil)
	}
	listed := p.Release.Lists(o.Ref)
	detail, led := p.hint(o)
	if !listed && !led {
		return Objection{}, false
	}
	if objection, other := otherRelease(p, o, ReasonUnproven); other {
		return objection, listed || p.listedBy[o.Ref] == nil
	}
	if objection, pinned := keepPolicy(p, o, ReasonUnproven); pinned {
		return objection, true
	}
	if objection, held := liveOwner(p, o, ReasonUnproven, p.going); held {
		return objection, true
	}
	switch {
	case listed && p.Mode == History:
		detail = "outlived the release's uninstall"
	case listed:
		detail = "has a name that the release lists, but not Helm's mark of it"
	}
	return Objection{Reason: ReasonUnproven, Detail: detail}, true
}

// hint is lead for the report alone, so it also takes evidence too weak to help delete anything.
func (p *planner) hint(o *Object) (detail string, ok bool) {
	if _, disowned := p.Release.disowned(o); disowned || isRecord(o) || everyNamespaceHas(o) {
		return "", false
	}
	switch p.lead(o) {
	case firm:
		return "has the release's labels, but no proof that the release made it", true
	case byName:
		return "has an owner named after the release, but no proof that the release made it", true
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
