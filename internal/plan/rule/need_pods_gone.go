package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// LeftoverNeedsPodsGone holds back the Leases and the generated objects until the release's pods have
// ended. A pod that still runs would make them again, and without its Lease a second leader could start.
var LeftoverNeedsPodsGone = Need{
	Name: "LeftoverNeedsPodsGone",
	Doc:  "Leases and generated objects stay until the release's pods have ended.",
	Finds: func(_ *facts.Facts, going []Going) []Hold {
		n := Hold{Why: "a pod that still runs could use it, or make it again"}
		for _, verdict := range going {
			switch {
			case verdict.Kind == kube.Pod && verdict.Early:
				n.First = append(n.First, verdict.Object)
			case !verdict.Early && verdict.Proof.Is(facts.MadeAtRunTime):
				n.Needed = append(n.Needed, verdict.Object)
			}
		}
		if len(n.Needed) == 0 {
			return nil
		}
		return []Hold{n}
	},
}
