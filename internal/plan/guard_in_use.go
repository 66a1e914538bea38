package plan

import "slices"

// inUse keeps a claim that a pod which stays has mounted.
func inUse(p *planner, o *Object, _ Reason) (Objection, bool) {
	if o.Kind != Claim {
		return Objection{}, false
	}
	pods := Scope{Kind: Pod, Namespace: o.Namespace}
	if !p.Mounts.Has(o.Namespace) || !p.Complete(pods) {
		p.questions.Mounts.Insert(o.Namespace)
		return Objection{Reason: ReasonInUse, Detail: "may be mounted: the namespace's pods could not be read"}, true
	}
	var users []string
	for _, pod := range p.byScope[pods] {
		if slices.Contains(pod.Mounts, o.Name) && !p.goes(pod.UID) {
			users = append(users, pod.String())
		}
	}
	if len(users) == 0 {
		return Objection{}, false
	}
	return Objection{Reason: ReasonInUse, Detail: "is mounted by " + slices.Min(users) + ", which stays"}, true
}
