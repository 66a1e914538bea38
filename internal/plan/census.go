package plan

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// ManifestCensus counts the objects of the latest manifest that are known to be gone or terminating, and those that may
// live. It leaves out what says nothing of an uninstall: kept objects, Jobs and Pods, and kinds that no longer exist.
func (p *Plan) ManifestCensus() (gone, live int) {
	planner := p.planner
	for ref, listing := range planner.Release.Manifest {
		_, served := planner.Cluster.Served()[ref.Kind]
		read := planner.Cluster.Listed(ref.Scope()) || planner.Cluster.ReadByName(ref.Scope())
		switch o := planner.Cluster.ByName(ref); {
		case !listing.Latest, listing.Keep, kube.Runs(ref.Kind), read && !served:
		case o == nil && read, o != nil && o.Deleting():
			gone++
		default:
			live++
		}
	}
	return gone, live
}
