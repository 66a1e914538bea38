package rule

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Abandoned is what is left when someone deletes the records by hand, or Flux changes a targetNamespace.
var Abandoned = Proof{
	Name:  "Abandoned",
	Doc:   "Helm wrote it for [a release that has no record](safety-reference.md#abandoned-objects).",
	Gives: asAbandoned,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return f.Release.AnnotatedOn(o) && f.AbandonedByItsRelease(o)
	},
}

var asAbandoned = facts.Proof{Reason: reason.Abandoned, Traits: facts.Listed, Needs: optin.Abandoned}

// ClaimOfAbandonedSet is Claim for a run that has no manifests to go by.
var ClaimOfAbandonedSet = Proof{
	Name:  "ClaimOfAbandonedSet",
	Doc:   "It is the claim of an abandoned StatefulSet that goes.",
	Gives: asClaim,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return o.Kind == kube.Claim && slices.ContainsFunc(f.SetsNaming(o), func(set facts.StatefulSet) bool {
			trace, _ := f.Run.TraceByName(set.Ref)
			return trace.Proof.Reason == reason.Abandoned || (set.Live != nil && f.Run.ProofOf(set.Live.UID).Reason == reason.Abandoned)
		}) && f.MadeBySetThatGoes(o)
	},
}

// OutlivedUninstall is for a record that says uninstalled while the release runs on, as after `helm uninstall` lost its connection.
var OutlivedUninstall = Proof{
	Name:  "OutlivedUninstall",
	Doc:   "The last manifest of a release that is uninstalled lists it, and it still has Helm's annotations for that release.",
	Gives: asAbandoned,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		if !f.InLatestManifest(o) || !f.Release.AnnotatedOn(o) || len(o.Owners) > 0 || o.Deleting() || f.SuppliedByOthers(o) {
			return false
		}
		f.AskForDeployments("")
		return f.Others.Read(f.Release.Namespace) && !f.Others.Installed(f.Release.ReleaseID) && f.DeploymentAskingFor(f.Release.ReleaseID) == nil
	},
}
