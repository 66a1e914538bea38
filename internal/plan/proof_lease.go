package plan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// lease proves a leader election's Lease whose holder is a pod that goes, if it is no older than the release. It stays
// proven when the pod gives it up on its way out, and stops being so when somebody else takes it.
func lease(v view, o *Object) (Proof, bool) {
	if o.Kind != Lease || len(o.Owners) > 0 || o.Spec == nil || o.Spec.Lock == nil || !v.release().noOlder(o) {
		return NoProof, false
	}
	if trace := v.traceOf(o.UID); o.Spec.Lock.Holder == "" {
		return ProofLease, trace.Proof == ProofLease || trace.Journaled
	}
	return ProofLease, heldByPodThatGoes(v, o)
}

func heldByPodThatGoes(v view, o *Object) bool {
	if v.traced(holderNote(o)) {
		return true
	}
	pod := holdingPod(v, o)
	return pod != nil && v.goes(pod.UID)
}

// holderNote is remembered, and journaled, for a Lease's holder that has been found to be a pod that
// goes. Once the pod has gone, nothing else tells whose it was.
func holderNote(o *Object) types.UID {
	return o.UID + "/held-by/" + types.UID(digest(o.Spec.Lock.Holder))
}

// holdingPod returns the live pod whose whole name begins the Lease's holder. Of two that
// fit, such as web and web-2, it returns the one with the longer name. Of two with one name, one that stays.
func holdingPod(v view, o *Object) *Object {
	var found *Object
	for _, pod := range v.podsNamedBy(o.Spec.Lock.Holder) {
		if !holds(v, pod, o) {
			continue
		}
		if found == nil || len(pod.Name) > len(found.Name) || (pod.Name == found.Name && !v.goes(pod.UID)) {
			found = pod
		}
	}
	return found
}

// holds tells a pod's own identity, such as "<pod>_<uuid>", from that of another pod. A name that a
// controller has made random can be followed by anything, and means the same pod in any namespace. The
// name db-0 could begin db-0-backup, and a release of the same name in another namespace has a db-0 too.
func holds(v view, pod, lease *Object) bool {
	random := slices.ContainsFunc(pod.Owners, func(owner Owner) bool {
		return slices.Contains([]Kind{ReplicaSet, DaemonSet, Job, ReplicationController}, owner.Kind)
	})
	if random {
		return true
	}
	namesake := slices.ContainsFunc(v.otherReleases(), func(other *Inventory) bool { return other.Name == v.release().Name })
	return !strings.HasPrefix(lease.Spec.Lock.Holder, pod.Name+"-") && (pod.Namespace == lease.Namespace || !namesake)
}

// podsNamedBy returns the live pods whose name is the identity, or its start up to a separator.
func (p *planner) podsNamedBy(identity string) []*Object {
	if p.podsByName == nil {
		p.podsByName = map[string][]*Object{}
		for _, o := range p.Objects {
			if o.Kind == Pod {
				p.podsByName[o.Name] = append(p.podsByName[o.Name], o)
			}
		}
	}
	pods := slices.Clone(p.podsByName[identity])
	for i, char := range identity {
		if strings.ContainsRune("_-.:/@ ", char) {
			pods = append(pods, p.podsByName[identity[:i]]...)
		}
	}
	return pods
}

// heldBySomeoneElse reports whether a Lease is in the hands of a process that stays.
func heldBySomeoneElse(v view, o *Object) bool {
	if o.Kind != Lease || o.Spec == nil || o.Spec.Lock == nil || o.Spec.Lock.Holder == "" || heldByPodThatGoes(v, o) {
		return false
	}
	return holdingPod(v, o) != nil || o.Spec.Lock.Expires.After(v.began()) || v.wasLease(o.UID)
}
