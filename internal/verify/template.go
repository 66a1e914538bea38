package verify

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// templateOf returns the template that made a leftover: the one that renders it, or its StatefulSet if it is a claim. It is
// empty for what a program has made.
func (r *rendering) templateOf(ref kube.Ref) string {
	if r == nil {
		return ""
	}
	for _, o := range slices.Backward(r.all()) {
		claims := leftovers{}
		claims.addClaims(o, true)
		if _, ofSet := claims[ref]; ofSet || o.standsFor(ref) {
			return o.template
		}
	}
	return ""
}
