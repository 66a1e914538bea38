package rule

import (
	"slices"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// ClaimNeedsItsProvisioner holds back the release's own provisioner and CSI driver while claims of its StorageClass go.
// A post-delete hook cannot mount a claim without the driver, and only the provisioner can delete the disk.
var ClaimNeedsItsProvisioner = Need{
	Name: "ClaimNeedsItsProvisioner",
	Doc:  "The release's provisioner stays while the claims of its StorageClass go.",
	Finds: func(f *facts.Facts, going []Going) []Hold {
		release := f.Release
		provided := func(o *kube.Object) bool {
			return f.Cluster.SpecKnown(o) && (slices.ContainsFunc(driversOf(f, o), release.ShipsDriver) || slices.ContainsFunc(o.Spec.Pointers, func(pointer kube.Pointer) bool {
				return pointer.Kind == kube.StorageClass && release.Lists(kube.Ref{Kind: kube.StorageClass, Name: pointer.Name})
			}))
		}
		if !release.ShipsStorage() {
			return nil
		}
		var first []*kube.Object
		for _, verdict := range going {
			if verdict.Kind == kube.Claim && f.IsBound(verdict.Object) != kube.No && provided(verdict.Object) {
				first = append(first, verdict.Object)
			}
		}
		for _, volume := range f.Cluster.In(kube.Scope{Kind: kube.Volume}) {
			if volume.Spec == nil || volume.Spec.Volume == nil || volume.Spec.Volume.Retained || !provided(volume) {
				continue
			}
			if claim := volume.Spec.Volume.Claim.UID; f.Cluster.SeenToGo(claim) && f.Run.Now.Sub(f.Run.Trace(claim).Seen) < provisionerGrace {
				first = append(first, volume)
			}
		}
		if len(first) == 0 {
			return nil
		}
		workloads := mayLift(f, going, kube.Scope{Kind: kube.Volume}, append([]string{"delete"}, kube.UpdateVerbs...))
		for _, verdict := range going {
			if verdict.Kind == kube.DaemonSet && verdict.Early {
				workloads = append(workloads, verdict.Object)
			}
		}
		return []Hold{{First: first, Needed: support(f, going, workloads), Why: "it may be needed to mount or delete that volume"}}
	},
}

// provisionerGrace is how long the release's provisioner is kept, after a claim has gone, to delete its volume.
const provisionerGrace = 10 * time.Second
