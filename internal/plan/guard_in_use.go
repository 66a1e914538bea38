package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// inUse keeps a claim that a pod which stays has mounted.
func inUse(v view, o *Object, _ Proof) (Objection, bool) { return mountedByPodThatStays(v, o, v.goes) }

func mountedByPodThatStays(v view, o *Object, goes func(types.UID) bool) (Objection, bool) {
	if o.Kind != Claim {
		return Objection{}, false
	}
	if !v.mountsKnown(o.Namespace) {
		return Objection{Reason: ReasonInUse, Detail: "may be mounted: the namespace's pods could not be read"}, true
	}
	var users []string
	for _, pod := range v.inScope(Scope{Kind: Pod, Namespace: o.Namespace}) {
		if slices.Contains(pod.Mounts, o.Name) && !goes(pod.UID) {
			users = append(users, pod.String())
		}
	}
	if len(users) == 0 {
		return Objection{}, false
	}
	return Objection{Reason: ReasonInUse, Detail: "is mounted by " + slices.Min(users) + ", which stays"}, true
}
