package plan

import (
	"slices"
	"time"
)

// provisionerGrace is how long the release's provisioner is kept, after a claim has gone, to delete its volume.
const provisionerGrace = 10 * time.Second

// claimNeedsItsProvisioner holds back the release's own provisioner and CSI driver while claims of its StorageClass go.
// A post-delete hook cannot mount a claim without the driver, and only the provisioner can delete the disk.
func claimNeedsItsProvisioner(v view, going []*Verdict) []need {
	release := v.release()
	provided := func(o *Object) bool {
		return v.specKnown(o) && (slices.ContainsFunc(driversOf(v, o), release.shipsDriver) || slices.ContainsFunc(o.Spec.Pointers, func(pointer Pointer) bool {
			return pointer.Kind == StorageClass && release.Lists(Ref{Kind: StorageClass, Name: pointer.Name})
		}))
	}
	if !release.shipsStorage() {
		return nil
	}
	var first []*Object
	for _, verdict := range going {
		if verdict.Kind == Claim && isBound(v, verdict.Object) != No && provided(verdict.Object) {
			first = append(first, verdict.Object)
		}
	}
	for _, volume := range v.inScope(Scope{Kind: Volume}) {
		if volume.Spec == nil || volume.Spec.Volume == nil || volume.Spec.Volume.Retained || !provided(volume) {
			continue
		}
		if claim := volume.Spec.Volume.Claim.UID; v.seenToGo(claim) && v.now().Sub(v.traceOf(claim).Seen) < provisionerGrace {
			first = append(first, volume)
		}
	}
	if len(first) == 0 {
		return nil
	}
	workloads := mayLift(v, going, Scope{Kind: Volume}, append([]string{"delete"}, updateVerbs...))
	for _, verdict := range going {
		if verdict.Kind == DaemonSet && verdict.Stage <= Rest {
			workloads = append(workloads, verdict.Object)
		}
	}
	return []need{{first: first, needed: support(v, going, workloads), why: "it may be needed to mount or delete that volume"}}
}

func (r *Inventory) shipsStorage() bool {
	for ref := range r.Refs() {
		if ref.Kind == StorageClass || ref.Kind == CSIDriver {
			return true
		}
	}
	return false
}
