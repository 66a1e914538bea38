package rule

import (
	"fmt"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// DeadBackend exists because such an object can break the whole cluster.
var DeadBackend = Mention{
	Name: "DeadBackend", Reasons: []reason.Reason{reason.DeadBackend, reason.Shared},
	Doc: "A webhook configuration or APIService that will call a Service which is gone. If it calls nothing else, the result is not clean.",
	Finds: func(f *facts.Facts, o *kube.Object, ask Ask) (facts.Objection, bool) {
		dead := f.DeadBackends(o)
		if len(dead) == 0 {
			return facts.Objection{}, false
		}
		calls := fmt.Sprintf("calls %s, which goes with the release", dead[0].Qualified())
		if objection, guarded := ask(byFlag); guarded {
			objection.Detail += ", and " + calls
			return objection, true
		}
		if len(dead) < len(o.Backends) {
			return shared(calls+", and others that do not", 0)
		}
		return facts.Objection{Reason: reason.DeadBackend, Detail: calls, Flags: optin.Webhooks, Blocks: true}, true
	},
}
