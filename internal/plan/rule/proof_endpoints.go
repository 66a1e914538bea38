package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// EndpointsOfListedService asks for a selector, because the Endpoints of a Service without one were made by hand.
var EndpointsOfListedService = Proof{
	Name:  "EndpointsOfListedService",
	Doc:   "It is the Endpoints of a Service in the latest manifest that had gone before the run.",
	Gives: asDescendant,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		if o.Kind != kube.Endpoints || len(o.Owners) > 0 {
			return false
		}
		listing := f.Release.Manifest[kube.ServiceOf(o)]
		return listing.Latest && listing.Selector != nil && f.ServiceGoes(kube.ServiceOf(o))
	},
}
