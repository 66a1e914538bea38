package facts

import (
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

func (f *Facts) HeldByPodThatGoes(o *kube.Object) bool {
	if f.Run.Noted(HolderNote(o)) {
		return true
	}
	pod := f.holdingPod(o)
	return pod != nil && f.Run.Goes(pod.UID)
}

// holdingPod returns the live pod whose whole name begins the Lease's holder. Of two that
// fit, such as web and web-2, it returns the one with the longer name. Of two with one name, one that stays.
func (f *Facts) holdingPod(o *kube.Object) *kube.Object {
	var found *kube.Object
	for _, pod := range f.Cluster.PodsNamedBy(o.Spec.Lock.Holder) {
		if !f.Holds(pod, o) {
			continue
		}
		if found == nil || len(pod.Name) > len(found.Name) || (pod.Name == found.Name && !f.Run.Goes(pod.UID)) {
			found = pod
		}
	}
	return found
}

// Holds tells a pod's own identity, such as "<pod>_<uuid>", from that of another pod. A name that a
// controller has made random can be followed by anything, and means the same pod in any namespace. The
// name db-0 could begin db-0-backup, and a release of the same name in another namespace has a db-0 too.
func (f *Facts) Holds(pod, lease *kube.Object) bool {
	random := slices.ContainsFunc(pod.Owners, func(owner kube.Owner) bool {
		return slices.Contains([]kube.Kind{kube.ReplicaSet, kube.DaemonSet, kube.Job, kube.ReplicationController}, owner.Kind)
	})
	if random {
		return true
	}
	namesake := slices.ContainsFunc(f.Others.All(), func(other *inventory.Inventory) bool { return other.Name == f.Release.Name })
	return !strings.HasPrefix(lease.Spec.Lock.Holder, pod.Name+"-") && (pod.Namespace == lease.Namespace || !namesake)
}

// PodsNamedBy returns the live pods whose name is the identity, or its start up to a separator.
func (c *Cluster) PodsNamedBy(identity string) []*kube.Object {
	if c.podsByName == nil {
		c.podsByName = map[string][]*kube.Object{}
		for _, o := range c.In(kube.Scope{Kind: kube.Pod}) {
			c.podsByName[o.Name] = append(c.podsByName[o.Name], o)
		}
	}
	pods := slices.Clone(c.podsByName[identity])
	for i, char := range identity {
		if strings.ContainsRune("_-.:/@ ", char) {
			pods = append(pods, c.podsByName[identity[:i]]...)
		}
	}
	return pods
}

// heldBySomeoneElse reports whether a Lease is in the hands of a process that stays.
func (f *Facts) heldBySomeoneElse(o *kube.Object) bool {
	if o.Kind != kube.Lease || o.Spec == nil || o.Spec.Lock == nil || o.Spec.Lock.Holder == "" || f.HeldByPodThatGoes(o) {
		return false
	}
	return f.holdingPod(o) != nil || o.Spec.Lock.Expires.After(f.Run.Began) || f.Run.WasLease(o.UID)
}
