package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// AbandonedByAnyRelease reads no record for a release that has one in the scanned namespace.
var AbandonedByAnyRelease = Mention{
	Name: "AbandonedByAnyRelease", Reasons: []reason.Reason{reason.Abandoned},
	Doc: "In a scan, an object of a release that has no record.",
	Finds: func(f *facts.Facts, o *kube.Object, ask Ask) (facts.Objection, bool) {
		id, annotated := o.HelmRelease()
		if !f.Run.ListLitter || !annotated || !f.Cluster.Complete(o.Namespace, kube.Secret, kube.ConfigMap) || f.Cluster.HasRecordBeside(id) || !f.AbandonedByItsRelease(o) {
			return facts.Objection{}, false
		}
		objection, guarded := ask(asAbandoned)
		if !guarded || objection.Flags != 0 {
			objection = forWantOf(optin.Abandoned|objection.Flags, id)
		}
		return objection, true
	},
}
