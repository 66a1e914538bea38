package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// podNeedsItsDriver holds back the release's DaemonSets while its own pods mount volumes of its CSI
// driver. Without the driver's pod on its node, a kubelet cannot unmount, and the pod never ends.
func podNeedsItsDriver(v view, going []*Verdict) []need {
	drivers := sets.New[string]()
	var daemonSets []*Object
	for _, verdict := range going {
		if verdict.Kind == CSIDriver {
			drivers.Insert(verdict.Name)
		} else if verdict.Kind == DaemonSet && verdict.Stage <= Rest {
			daemonSets = append(daemonSets, verdict.Object)
		}
	}
	if drivers.Len() == 0 || len(daemonSets) == 0 {
		return nil
	}
	var pods []*Object
	for _, verdict := range going {
		if verdict.Kind == Pod && verdict.Stage <= Rest && drivers.HasAny(driversOf(v, verdict.Object)...) {
			pods = append(pods, verdict.Object)
		}
	}
	if len(pods) == 0 {
		return nil
	}
	return []need{{first: pods, needed: support(v, going, daemonSets), why: "that pod mounts a volume of the release's CSI driver"}}
}

// driversOf follows a pod to its claims, and a claim to its volume and its StorageClass.
func driversOf(v view, o *Object) []string {
	if !v.specKnown(o) {
		return nil
	}
	drivers := slices.Clone(o.Spec.Drivers)
	for _, pointer := range o.Spec.Pointers {
		ref := pointer.Ref
		switch {
		case o.Kind == Pod && ref.Kind == Claim:
			ref.Namespace = o.Namespace
		case o.Kind != Claim || (ref.Kind != Volume && ref.Kind != StorageClass):
			continue
		}
		if next := v.byName(ref); next != nil {
			drivers = append(drivers, driversOf(v, next)...)
		}
	}
	return drivers
}
