package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Collateral is in no mode's list. The planner gives it to what a CRD or Namespace takes along.
var Collateral = Proof{
	Name:  "Collateral",
	Doc:   "It [goes with a CRD or Namespace](safety-reference.md#collateral), and `--allow-collateral` is given.",
	Gives: facts.Proof{Reason: reason.Collateral, Traits: facts.FollowsOwner},
}
