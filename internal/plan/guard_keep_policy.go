package plan

import "github.com/helm-tidy/helm-tidy/internal/track"

var keepPolicyObjection = Objection{Reason: ReasonKeepPolicy, Detail: "has helm.sh/resource-policy", marked: true}

// keepPolicy keeps an object that has helm.sh/resource-policy, live or stored. Like Helm, it takes any value.
func keepPolicy(v view, o *Object, _ Proof) (Objection, bool) {
	hook, isHook := v.release().hookOf(o)
	keep := (o.annotated(track.HelmResourcePolicy) && !inheritsAnnotations(o)) || v.release().Manifest[o.Ref].Keep || (isHook && hook.Keep)
	return keepPolicyObjection, keep && !v.options().Disposable
}
