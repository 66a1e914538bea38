package plan

import "strings"

const mayHoldOthers = "may hold other people's objects"

// shared keeps what others may rely on: a CRD, a Namespace, or anything else from the chart's crds/
// folder. It lets one go that the release lists or a flag asks for, if nobody else has objects in it.
// One in the latest manifest is left to findCollateral, because plain Helm would delete it.
func shared(v view, o *Object, proof Proof) (Objection, bool) {
	objection := func(detail, flag string) (Objection, bool) {
		return Objection{Reason: ReasonShared, Detail: detail, Flag: flag}, true
	}
	if !IsContainer(o.Kind) {
		if proof == ProofRequested && v.release().CRDFolder.Has(o.Ref) && !v.options().DeleteCRDs {
			return objection("came from the chart's crds/ folder", "--delete-crds")
		}
		return Objection{}, false
	}
	release, options := v.release(), v.options()
	switch {
	case o.Kind == Namespace && (o.Name == "default" || strings.HasPrefix(o.Name, "kube-")):
		return objection("belongs to Kubernetes", "")
	case o.Kind == Namespace && o.Name == release.StorageNamespace && options.KeepHistory:
		return objection("holds the history that --keep-history keeps", "")
	case proof == ProofManifest, proof == ProofKeptCRD:
		return Objection{}, false
	case proof.Reason() == ReasonManifest, proof == ProofHookPolicy: // these need no flag
	case o.Kind == CRD && !options.DeleteCRDs:
		return objection("is for the whole cluster", "--delete-crds")
	case o.Kind == Namespace && o.Name == release.Namespace:
		if !options.DeleteNamespace && !v.contents(o).Any() {
			return objection(mayHoldOthers, "--delete-namespace")
		}
	case o.Kind == Namespace && !release.CRDFolder.Has(o.Ref) && !options.Disposable:
		return objection(mayHoldOthers, "")
	case !options.DeleteCRDs:
		return objection(mayHoldOthers, "--delete-crds")
	}
	if contents := v.contents(o); contents.Any() {
		return objection(contents.String(), "")
	}
	return Objection{}, false
}

// container is shared for a sweep, which never deletes a CRD or a Namespace.
func container(_ view, o *Object, _ Proof) (Objection, bool) {
	return Objection{Reason: ReasonShared, Detail: mayHoldOthers}, IsContainer(o.Kind)
}
