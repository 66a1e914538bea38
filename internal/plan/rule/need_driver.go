package rule

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// PodNeedsItsDriver holds back the release's DaemonSets while its own pods mount volumes of its CSI
// driver. Without the driver's pod on its node, a kubelet cannot unmount, and the pod never ends.
var PodNeedsItsDriver = Need{
	Name: "PodNeedsItsDriver",
	Doc:  "The release's CSI driver stays while its own pods mount that driver's volumes.",
	Finds: func(f *facts.Facts, going []Going) []Hold {
		drivers := sets.New[string]()
		var daemonSets []*kube.Object
		for _, verdict := range going {
			if verdict.Kind == kube.CSIDriver {
				drivers.Insert(verdict.Name)
			} else if verdict.Kind == kube.DaemonSet && verdict.Early {
				daemonSets = append(daemonSets, verdict.Object)
			}
		}
		if drivers.Len() == 0 || len(daemonSets) == 0 {
			return nil
		}
		var pods []*kube.Object
		for _, verdict := range going {
			if verdict.Kind == kube.Pod && verdict.Early && drivers.HasAny(driversOf(f, verdict.Object)...) {
				pods = append(pods, verdict.Object)
			}
		}
		if len(pods) == 0 {
			return nil
		}
		return []Hold{{First: pods, Needed: support(f, going, daemonSets), Why: "that pod mounts a volume of the release's CSI driver"}}
	},
}

// driversOf follows a pod to its claims, and a claim to its volume and its StorageClass.
func driversOf(f *facts.Facts, o *kube.Object) []string {
	if !f.Cluster.SpecKnown(o) {
		return nil
	}
	drivers := slices.Clone(o.Spec.Drivers)
	for _, pointer := range o.Spec.Pointers {
		ref := pointer.Ref
		switch {
		case o.Kind == kube.Pod && ref.Kind == kube.Claim:
			ref.Namespace = o.Namespace
		case o.Kind != kube.Claim || (ref.Kind != kube.Volume && ref.Kind != kube.StorageClass):
			continue
		}
		if next := f.Cluster.ByName(ref); next != nil {
			drivers = append(drivers, driversOf(f, next)...)
		}
	}
	return drivers
}
