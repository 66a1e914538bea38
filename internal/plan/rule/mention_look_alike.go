package rule

import (
	"cmp"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// LookAlike comes last, so that nothing of the release is left out of the report.
var LookAlike = Mention{
	Name: "LookAlike", Reasons: []reason.Reason{reason.Unproven},
	Doc: "An object that has a name which the release lists, or [looks like the release's](safety-reference.md#leads), and has no proof.",
	Finds: func(f *facts.Facts, o *kube.Object, ask Ask) (facts.Objection, bool) {
		release := f.Release
		_, isHook := release.HookOf(o)
		listed := isHook || release.Lists(o.Ref)
		detail, resembles := resemblance(f, o)
		if !listed && !resembles {
			return facts.Objection{}, false
		}
		objection, guarded := ask(noProof)
		if !guarded {
			objection, guarded = f.ClaimOfAnotherSet(o) // or it would come with the command to delete it
		} else if objection.Reason == reason.OtherRelease {
			return objection, listed || f.Others.ThatLists(o.Ref) == nil
		}
		switch {
		case guarded:
			return objection, true
		case release.Manifest[o.Ref].Latest && f.TookFreedName(o):
			detail = "was created by " + cmp.Or(hint.Enumerate(o.Managers, 2), "someone") + " after the uninstall had freed its name"
		case f.LostItsAnnotations(o):
			detail = "lacks the Helm annotations that the release's other objects have"
		case listed && release.AnnotatedOn(o):
			detail = "outlived the release's uninstall"
		case listed && !f.WrittenByHelm(o):
			detail = "has a name that the release lists, but was written by " + hint.Enumerate(o.Managers, 2) + ", not by Helm"
		case len(release.SubchartCRDs[o.Ref]) > 0:
			detail = "is in a subchart's crds/, but was not created when the release was installed"
		case listed:
			detail = "has a name that the release lists, but nothing shows that the release made it"
		}
		return facts.Objection{Reason: reason.Unproven, Detail: detail}, true
	},
}

var noProof = facts.Proof{Reason: reason.Unproven, Traits: facts.Unproven}

// resemblance is leadTo for the report alone, so it also takes evidence too weak to help delete anything.
func resemblance(f *facts.Facts, o *kube.Object) (detail string, ok bool) {
	release := f.Release
	// A HelmRelease is named like its release, and is its cause rather than its leftover.
	deploys := slices.Contains(kube.DeploymentKinds, o.Kind)
	if release.AnnotatedForOther(o) || kube.IsRecord(o) || kube.EveryNamespaceHas(o) || deploys {
		return "", false
	}
	if o.Kind == kube.Endpoints {
		if service := f.Cluster.ByName(kube.ServiceOf(o)); service != nil && !f.Run.Goes(service.UID) {
			return "", false // it is whoever's the Service is
		}
	}
	switch f.LeadTo(o) {
	case facts.FirmLead:
		return "has the release's labels, but no proof that the release made it", true
	case facts.LeadByName:
		return "has an owner named after the release, but no proof that the release made it", true
	}
	if release.Written.Has(o.Ref) {
		return "may have been written by the release, as one of its Roles names it", true
	}
	if f.MayBeFromSubchart(o) {
		return "may be from a subchart's crds/, which Helm does not record", true
	}
	if o.Kind == kube.Lease && len(o.Owners) == 0 && o.Spec != nil && o.Spec.Lock != nil && o.Spec.Lock.Holder != "" && f.HeldByPodThatGoes(o) {
		return "is held by one of the release's pods, but is older than the release", true
	}
	instance := kube.InstanceOf(o)
	if o.Namespace == "" && o.Kind != kube.Namespace && o.Kind != kube.Node && instance == release.Name &&
		!slices.ContainsFunc(f.Others.All(), func(other *inventory.Inventory) bool { return other.Name == instance }) {
		return "has the release's name in a label, but no proof that the release made it", true
	}
	if release.LivesIn(o.Namespace) && len(o.Owners) == 0 && instance == "" && f.NamedAfterRelease(o.Name, o.Namespace) {
		return "is named after the release, but nothing proves that the release made it", true
	}
	return "", false
}
