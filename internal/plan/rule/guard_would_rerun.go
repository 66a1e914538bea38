package rule

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// WouldRerun lets a Job go only if nothing would create, and so run, it again.
var WouldRerun = Guard{
	Name: "WouldRerun", Reasons: []reason.Reason{reason.WouldRerun}, LiftedBy: "`-l`, for some",
	Doc: "A succeeded Job that is not [known to run only once](sweep.md#finished-jobs).",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		if !c.Proof.Is(facts.HasRun) {
			return facts.Objection{}, false
		}
		o := c.Object
		for _, mark := range o.DeployerMarks() {
			leftHook := mark.Key == kube.FluxNameLabel && o.Annotated(track.HelmHook) && helmReleaseGone(f, mark.Mark)
			if mark.Meaning != kube.DoNotDelete && (mark.Tool == kube.ArgoCD || mark.Tool == kube.Flux) && !leftHook {
				return wouldRunAgain(mark.Tool + " tracks it")
			}
		}
		if owner, annotated := o.HelmRelease(); annotated && !f.Others.Known(owner) {
			return wouldRunAgain(owner.String() + " may be installed; its record could not be read")
		}
		f.Others.Read(o.Namespace) // a manifest may list a Job that has lost Helm's annotations
		for _, other := range f.Others.All() {
			if _, listed := other.Manifest[o.Ref]; listed {
				return wouldRunAgain("it is in the manifest of " + other.String())
			}
		}
		if f.Run.JobSelector != nil {
			return facts.Objection{}, false
		}
		for _, owner := range o.Owners {
			if owner.Controller && owner.Kind != fleetGitRepo && !f.Run.Goes(owner.UID) && !f.OwnerGone(o, owner) {
				return wouldRunAgain(owner.String() + " controls it; pick it with -l")
			}
		}
		return facts.Objection{Reason: reason.WouldRerun, Detail: "may run again, as whatever made it may miss it; pick it with -l"}, !runsOnce(f, o)
	},
}

// Fleet remembers the last commit in the GitRepo's status, so it does not run a removed Job again.
var fleetGitRepo = kube.Kind{Group: "fleet.cattle.io", Kind: "GitRepo"}

const (
	k3sUpgradePlan = "upgrade.cattle.io/plan"
	kubectlCreate  = "kubectl-create"
)

func wouldRunAgain(why string) (facts.Objection, bool) {
	return facts.Objection{Reason: reason.WouldRerun, Detail: "would run again: " + why}, true
}

// runsOnce reports whether the Job is known not to come back: it is Helm's hook, Fleet's or a k3s upgrade's, or was made
// with generateName or `kubectl create`, and no tool that keeps state has applied it.
func runsOnce(f *facts.Facts, o *kube.Object) bool {
	if slices.ContainsFunc(o.Owners, func(owner kube.Owner) bool { return owner.Kind == fleetGitRepo }) || o.Labels.Has(k3sUpgradePlan) ||
		(o.Annotated(track.HelmHook) && f.WrittenByHelm(o)) {
		return true
	}
	applied := slices.ContainsFunc(o.Managers, func(name string) bool { return name != kubectlCreate && kube.WriterOf(name) == kube.Supplier })
	return !applied && (o.GenerateName != "" || slices.Contains(o.Managers, kubectlCreate))
}

// helmReleaseGone reports whether a listing confirms that the HelmRelease which Flux's mark names does not exist.
func helmReleaseGone(f *facts.Facts, mark kube.Mark) bool {
	if mark.Qualifier == "" || f.Cluster.TypeOf(kube.FluxHelmRelease).Resource == "" {
		return false
	}
	ref := kube.Ref{Kind: kube.FluxHelmRelease, Namespace: mark.Qualifier, Name: mark.Value}
	f.Cluster.Ask(ref.Scope())
	return f.Cluster.Complete(ref.Namespace, ref.Kind) && f.Cluster.ByName(ref) == nil
}
