package plan

import "github.com/helm-tidy/helm-tidy/internal/track"

// keepPolicy keeps an object that has helm.sh/resource-policy, live or stored. Like Helm, it takes any value.
func keepPolicy(p *planner, o *Object, _ Reason) (Objection, bool) {
	keep := o.annotated(track.HelmResourcePolicy) && !inheritsAnnotations(o)
	if p.Release != nil {
		keep = keep || p.Release.Manifest[o.Ref].Keep || p.Release.Hooks[o.Ref].Keep
	}
	return Objection{Reason: ReasonKeepPolicy, Detail: "has helm.sh/resource-policy"}, keep
}
