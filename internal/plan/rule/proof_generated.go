package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Generated is for such objects as the TLS Secret of the release's webhook.
var Generated = Proof{
	Name:  "Generated",
	Doc:   "[The release made it while it ran](safety-reference.md#generated-objects).",
	Gives: facts.Proof{Reason: reason.Generated, Traits: facts.MadeAtRunTime | facts.RestsOnRecords, Needs: optin.Generated},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		generated := f.MayBeGenerated(o) && f.DoubtAboutGenerated(o) == ""
		if generated {
			f.Cluster.LookForCopiesOf(o) // for the mention Stray
		}
		return generated
	},
}
