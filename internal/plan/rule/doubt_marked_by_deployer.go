package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// MarkedByDeployer holds whether or not the deployer can be seen, because it may run in another cluster.
var MarkedByDeployer = DoubtRule{
	Name: "MarkedByDeployer",
	Doc:  "The release has the marks of Flux, Fleet, k3s or Cluster API.",
	Finds: func(f *facts.Facts) *Doubt {
		if deployer := f.Release.DeployedBy(); deployer != inventory.NoDeployer {
			return &Doubt{Cause: StillAskedFor, Detail: string(deployer) + " installed it, perhaps from another cluster"}
		}
		return nil
	},
}
