package plan

import "github.com/helm-tidy/helm-tidy/internal/track"

// Fleet remembers the last commit in the GitRepo's status, so it does not run a removed Job again.
var fleetGitRepo = Kind{Group: "fleet.cattle.io", Kind: "GitRepo"}

// wouldRerun keeps a succeeded Job that something would create, and so run, again.
func wouldRerun(p *planner, o *Object, proof Reason) (Objection, bool) {
	objection := func(detail string) (Objection, bool) {
		return Objection{Reason: ReasonWouldRerun, Detail: "would run again: " + detail}, true
	}
	if proof != ReasonFinished {
		return Objection{}, false
	}
	if o.annotated(argoTrackingID) || o.annotated(argoHook) || o.Labels.Has(argoInstance) {
		return objection("Argo CD tracks it")
	}
	if o.Labels.Has(fluxHelmRelease) || o.Labels.Has(fluxKustomization) {
		return objection("Flux tracks it")
	}
	if owner, marked := o.helmOwner(); marked && !p.othersKnown(owner) {
		return objection(owner.String() + " may be installed; its record could not be read")
	}
	for _, other := range p.Others {
		if _, listed := other.Manifest[o.Ref]; listed {
			return objection("it is in the manifest of " + other.String())
		}
	}
	// Before version 3, Argo CD's only mark is the instance label, which Helm charts use too.
	if _, marked := o.helmOwner(); !marked && p.Release == nil && p.JobSelector == nil &&
		len(o.Owners) == 0 && o.Labels.Has(track.Instance) && !o.annotated(track.HelmHook) {
		return objection("Argo CD may track it by " + track.Instance + "; pick it with -l")
	}
	for _, owner := range o.Owners {
		if owner.Controller && owner.Kind != fleetGitRepo && p.JobSelector == nil &&
			!p.goes(owner.UID) && !p.ownerGone(o, owner) {
			return objection(owner.String() + " controls it; pick it with -l")
		}
	}
	return Objection{}, false
}
