package rule

import (
	"fmt"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// ReleasedVolume goes on naming the old claim's UID, so the claim of a reinstall would never bind to it.
var ReleasedVolume = Mention{
	Name: "ReleasedVolume", Reasons: []reason.Reason{reason.Released},
	Doc: "A PersistentVolume with the policy `Retain` whose claim goes. Its hint lets a new claim of the same name and namespace bind to it, and " +
		"no other.",
	Finds: func(f *facts.Facts, o *kube.Object, _ Ask) (facts.Objection, bool) {
		if o.Kind != kube.Volume || !f.Run.SomeClaimGoes() || !f.Cluster.SpecKnown(o) || o.Spec.Volume == nil || !o.Spec.Volume.Retained {
			return facts.Objection{}, false
		}
		claim := o.Spec.Volume.Claim
		detail := fmt.Sprintf("keeps the data of %s, and is Released: no claim can bind to it while its claimRef has the old one's UID", claim.Ref)
		return facts.Objection{Reason: reason.Released, Detail: detail, Cure: facts.RenewClaimRef}, f.ClaimGoes(claim.UID)
	},
}
