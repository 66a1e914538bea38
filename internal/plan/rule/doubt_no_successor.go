package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// NoSuccessorYet covers the deployment that installed the release, whatever name it now asks for. After a rename, the
// new release may take over the old one's claims. Only its record can tell, so that has to be there first.
var NoSuccessorYet = DoubtRule{
	Name: "NoSuccessorYet",
	Doc:  "The deployment that installed the release now asks for another name, and has yet to install that.",
	Finds: func(f *facts.Facts) *Doubt {
		for _, o := range f.Cluster.Deployments() {
			if f.Release.InstalledBy(o) && !f.HasSuccessor(o) {
				return &Doubt{Cause: AwaitsSuccessor, Detail: o.Qualified() + " installed it, and has not installed another release in its place yet", Object: o}
			}
		}
		return nil
	},
}
