package plan

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

// Fleet remembers the last commit in the GitRepo's status, so it does not run a removed Job again.
var fleetGitRepo = Kind{Group: "fleet.cattle.io", Kind: "GitRepo"}

const (
	k3sUpgradePlan = "upgrade.cattle.io/plan"
	kubectlCreate  = "kubectl-create"
)

func wouldRunAgain(why string) (Objection, bool) {
	return Objection{Reason: ReasonWouldRerun, Detail: "would run again: " + why}, true
}

// wouldRerun keeps a succeeded Job unless it is known that nothing would create, and so run, it again.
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
	if v.options().JobSelector == nil && !runsOnce(v, o) {
		return Objection{Reason: ReasonWouldRerun, Detail: "may run again, as whatever made it may miss it; pick it with -l"}, true
	}
	return Objection{}, false
}

// runsOnce reports whether the Job is known not to come back: it is Helm's hook, Fleet's or a k3s upgrade's, or was made
// with generateName or `kubectl create`, and no tool that keeps state has applied it.
func runsOnce(v view, o *Object) bool {
	if slices.ContainsFunc(o.Owners, func(owner Owner) bool { return owner.Kind == fleetGitRepo }) || o.Labels.Has(k3sUpgradePlan) ||
		(o.annotated(track.HelmHook) && writtenByHelm(v, o)) {
		return true
	}
	applied := slices.ContainsFunc(o.Managers, func(name string) bool { return name != kubectlCreate && writerOf(name) == supplier })
	return !applied && (o.GenerateName != "" || slices.Contains(o.Managers, kubectlCreate))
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
