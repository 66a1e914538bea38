package plan

import "github.com/helm-tidy/helm-tidy/internal/track"

// Fleet remembers the last commit in the GitRepo's status, so it does not run a removed Job again.
var fleetGitRepo = Kind{Group: "fleet.cattle.io", Kind: "GitRepo"}

func wouldRunAgain(why string) (Objection, bool) {
	return Objection{Reason: ReasonWouldRerun, Detail: "would run again: " + why}, true
}

// wouldRerun keeps a succeeded Job that something would create, and so run, again.
func wouldRerun(v view, o *Object, proof Proof) (Objection, bool) {
	if proof != ProofFinished {
		return Objection{}, false
	}
	for _, known := range deployerMarks {
		if mark, has := known.on(o.Labels, o.Annotations); has && known.meaning != doNotDelete && (known.tool == argoCD || known.tool == flux) {
			if known.key == fluxHelmRelease && o.annotated(track.HelmHook) && helmReleaseGone(v, mark) {
				continue
			}
			return wouldRunAgain(known.tool + " tracks it")
		}
	}
	if owner, annotated := o.HelmRelease(); annotated && !releaseKnown(v, owner) {
		return wouldRunAgain(owner.String() + " may be installed; its record could not be read")
	}
	v.recordsRead(o.Namespace) // a manifest may list a Job that has lost Helm's annotations
	for _, other := range v.otherReleases() {
		if _, listed := other.Manifest[o.Ref]; listed {
			return wouldRunAgain("it is in the manifest of " + other.String())
		}
	}
	for _, owner := range o.Owners {
		if owner.Controller && owner.Kind != fleetGitRepo && v.options().JobSelector == nil && !v.goes(owner.UID) && !v.ownerGone(o, owner) {
			return wouldRunAgain(owner.String() + " controls it; pick it with -l")
		}
	}
	return Objection{}, false
}

// helmReleaseGone reports whether a listing confirms that the HelmRelease which Flux's mark names does not exist.
func helmReleaseGone(v view, mark Mark) bool {
	if mark.Qualifier == "" || v.typeOf(FluxHelmRelease).Resource == "" {
		return false
	}
	ref := Ref{Kind: FluxHelmRelease, Namespace: mark.Qualifier, Name: mark.Value}
	v.ask(ref.Scope())
	return v.complete(ref.Namespace, ref.Kind) && v.byName(ref) == nil
}

// trackedByInstanceLabel keeps a succeeded Job that Argo CD 2 may track, unless -l picks it. That
// version's only mark is the instance label, which Helm charts use too.
func trackedByInstanceLabel(v view, o *Object, proof Proof) (Objection, bool) {
	_, annotated := o.HelmRelease()
	if proof == ProofFinished && !annotated && !o.annotated(track.HelmHook) && len(o.Owners) == 0 &&
		o.Labels.Has(track.Instance) && v.options().JobSelector == nil {
		return wouldRunAgain("Argo CD may track it by " + track.Instance + "; pick it with -l")
	}
	return Objection{}, false
}
