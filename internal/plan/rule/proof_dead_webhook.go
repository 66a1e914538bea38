package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// DeadWebhook is reported by the mention DeadBackend if the flag is not given.
var DeadWebhook = Proof{
	Name:  "DeadWebhook",
	Doc:   "It is a webhook configuration or APIService that calls only Services which go, and `--delete-webhooks` is given.",
	Gives: byFlag,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return len(o.Backends) > 0 && f.Run.DeleteWebhooks && !f.Release.CRDFolder.Has(o.Ref) && len(f.DeadBackends(o)) == len(o.Backends)
	},
}
