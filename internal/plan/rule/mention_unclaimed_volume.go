package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// UnclaimedVolume costs money although no claim can bind to it.
var UnclaimedVolume = Mention{
	Name: "UnclaimedVolume", Reasons: []reason.Reason{reason.Released},
	Doc: "In a scan, a PersistentVolume that is Released.",
	Finds: func(f *facts.Facts, o *kube.Object, ask Ask) (facts.Objection, bool) {
		if !f.Run.ListLitter || o.Kind != kube.Volume || !f.Cluster.SpecKnown(o) || o.Spec.Volume == nil || !o.Spec.Volume.Released {
			return facts.Objection{}, false
		}
		claim := o.Spec.Volume.Claim
		if f.Run.ClaimsIn != "" && f.Run.ClaimsIn != claim.Namespace {
			return facts.Objection{}, false
		}
		objection := facts.Objection{Reason: reason.Released, Detail: "is Released, and has the data of " + claim.Qualified(), Flags: optin.Data}
		if also, guarded := ask(noProof); guarded {
			objection.Detail, objection.Flags = objection.Detail+"; it "+also.Detail, 0
		}
		return objection, true
	},
}
