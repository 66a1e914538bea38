package plan

import (
	"fmt"
	"slices"
)

// requested proves what a --delete-* flag can ask for. A CRD from crds/ has the proof without the
// flag too, so that the shared guard lists it as kept.
func requested(p *planner, o *Object) (Reason, bool) {
	switch o.Kind {
	case CRD:
		return ReasonRequested, p.Release.CRDs.Has(o.Ref)
	case Namespace:
		return ReasonRequested, p.DeleteNamespace && o.Name == p.Release.Namespace
	}
	return ReasonRequested, p.DeleteWebhooks && len(o.Backends) > 0 && len(p.deadBackends(o)) == len(o.Backends)
}

func (p *planner) deadBackends(o *Object) []Ref {
	return slices.DeleteFunc(slices.Clone(o.Backends), func(service Ref) bool { return !p.serviceGoes(service) })
}

// listDeadBackends reports the webhook configurations and APIServices that will call a Service that
// is gone. They can break the whole cluster, so leaving one is not a clean result.
func (p *planner) listDeadBackends() {
	if p.Mode != Uninstall {
		return
	}
	for _, o := range p.Objects {
		dead := p.deadBackends(o)
		if len(dead) == 0 || p.verdicts[o.UID] != nil {
			continue
		}
		calls := fmt.Sprintf("calls %s, which goes with the release", dead[0].Qualified())
		verdict := &Verdict{Object: o}
		if objection, guarded := p.object(o, ReasonRequested); guarded {
			verdict.Objection = objection
			verdict.Detail += ", and " + calls
		} else if objection, held := liveOwner(p, o, ReasonRequested, p.going); held {
			verdict.Objection = objection
			verdict.Detail += ", and " + calls
		} else if len(dead) < len(o.Backends) {
			verdict.Objection = Objection{Reason: ReasonShared, Detail: calls + ", and others that do not"}
		} else {
			verdict.Fate = Blocked
			verdict.Objection = Objection{Reason: ReasonDeadBackend, Detail: calls, Flag: "--delete-webhooks"}
		}
		p.verdicts[o.UID] = verdict
	}
}
