package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// OwnNamespace can hold without the flag, so that the guard Shared lists the Namespace as kept.
var OwnNamespace = Proof{
	Name:  "OwnNamespace",
	Doc:   "It is the release's namespace, and `--delete-namespace` is given or `--create-namespace` made it.",
	Gives: byFlag,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		if o.Ref != (kube.Ref{Kind: kube.Namespace, Name: f.Release.Namespace}) || f.Release.CRDFolder.Has(o.Ref) {
			return false
		}
		_, annotated := o.HelmRelease()
		return f.Run.DeleteNamespace || (!annotated && len(o.Managers) > 0 && f.CreatedByInstall(o))
	},
}

var byFlag = facts.Proof{Reason: reason.Requested, Traits: facts.ByFlag | facts.LeftOnPurpose}

// TerminatingNamespace leaves nothing to delete, but the uninstall is not finished until the Namespace has gone.
var TerminatingNamespace = Proof{
	Name:  "TerminatingNamespace",
	Doc:   "It is the Namespace that an interrupted uninstall has deleted, and that took the record with it.",
	Gives: byFlag,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return o.Ref == kube.Ref{Kind: kube.Namespace, Name: f.Release.StorageNamespace} && o.Deleting() && f.Run.DeleteNamespace
	},
}
