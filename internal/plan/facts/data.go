package facts

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/reason"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// HoldsData is the plainest objection that --delete-data lifts.
var HoldsData = Objection{Reason: reason.Data, Detail: "holds data", Flags: optin.Data}

// IsData is the rule on data. Of what plain Helm deletes, only bound storage and its passwords count. Of what plain
// Helm leaves, all that could be data does, because a reinstall may rely on it.
func (f *Facts) IsData(o *kube.Object, proof Proof, stays func(claim *kube.Object) bool) (Objection, bool) {
	objection := HoldsData
	switch {
	case proof.Is(ByDeletePolicy), proof.Is(InManifest) && (o.Deleting() || f.Run.OnTrial):
		return Objection{}, false
	case o.Kind == kube.Claim && proof.Is(OwedByCollector):
		return objection, !f.isDisposable(o)
	case kube.IsStorage(o.Kind):
		return objection, !proof.Is(InManifest) || (f.IsBound(o) != kube.No && !f.isDisposable(o))
	case o.Kind == kube.Secret && proof.Is(LeftOnPurpose):
		return objection, true
	case kube.Custom(o.Kind) && proof.Is(Hook):
		objection.Detail = "is a hook of a custom kind, and may hold data"
		return objection, !f.ReplacedByDueHook(o)
	}
	opens := f.OpensData(o, func(claim *kube.Object) bool {
		return stays(claim) && (!proof.Is(InManifest) || f.IsBound(claim) != kube.No)
	})
	objection.Detail, objection.Note = "may hold the password to a claim that stays", Note{UID: o.UID, Kind: KeyToData}
	if opens != kube.Yes {
		objection.Note = Note{}
	}
	return objection, opens != kube.No
}

// DeletesData reports whether the user has asked for data to go in the namespace.
func (f *Facts) DeletesData(namespace string) bool {
	if !f.Run.DataByLabel {
		return f.Run.DeleteData
	}
	return f.LabelAsksForData(namespace)
}

func (f *Facts) LabelAsksForData(namespace string) bool {
	live := f.Cluster.ByName(kube.Ref{Kind: kube.Namespace, Name: namespace})
	return live != nil && live.Labels[track.DeleteData] == "true"
}

// IsBound tells whether the object is a claim or a volume that holds something.
func (f *Facts) IsBound(o *kube.Object) kube.Fact {
	switch {
	case !kube.IsStorage(o.Kind):
		return kube.No
	case !f.Cluster.SpecKnown(o):
		return kube.Unknown
	}
	return kube.Known(o.Spec.Storage != nil && o.Spec.Storage.Bound)
}

// isDisposable reports whether the chart has said that the object goes with its workload: it is the claim of a
// StatefulSet that has `whenDeleted: Delete`, a pod's ephemeral volume, or the volume of such a claim.
func (f *Facts) isDisposable(o *kube.Object) bool {
	if o.Kind == kube.Volume {
		return o.Spec != nil && o.Spec.Volume != nil && f.ClaimGoes(o.Spec.Volume.Claim.UID)
	}
	return len(o.Owners) > 0 && !slices.ContainsFunc(o.Owners, func(owner kube.Owner) bool {
		ephemeral := owner.Kind == kube.Pod && owner.Controller && strings.HasPrefix(o.Name, owner.Name+"-")
		return !ephemeral && !slices.ContainsFunc(f.SetsNaming(o), func(set StatefulSet) bool {
			return set.Disposable && owner.Kind == kube.StatefulSet && owner.Name == set.Ref.Name
		})
	})
}

func (f *Facts) ClaimGoes(uid types.UID) bool {
	return f.Run.Goes(uid) || (f.Run.Traced(uid) && f.Cluster.SeenToGo(uid))
}

// NeedsDeleteData reports whether the object is storage that may go only with --delete-data, whoever deletes it.
func (f *Facts) NeedsDeleteData(o *kube.Object) bool {
	return kube.IsStorage(o.Kind) && !o.Deleting() && !f.DeletesData(o.Namespace) && !f.Run.OnTrial && f.IsBound(o) != kube.No && !f.isDisposable(o)
}
