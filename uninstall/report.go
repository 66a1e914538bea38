package uninstall

import (
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/report"
)

// Report is the result of a run. Its JSON is what `-o json` prints, with the fields that docs/uninstall.md lists. Its method
// Err returns why the run failed or refused, and ExitCode the status that `helm tidy` exits with.
type Report = report.Report

// Release is the result for one of the releases that were named or chosen.
type Release = report.Release

// Skipped is a release that a choice has passed over. It does not count against a clean result.
type Skipped = report.Skipped

// SkipReason is why a release was skipped. A value never changes, but later versions may add more.
type SkipReason = report.SkipReason

// The reasons.
const (
	SkipProtected SkipReason = "protected"
	// SkipManaged is for a release that a deployer, such as Flux or Fleet, would install again.
	SkipManaged SkipReason = "managed"
	// SkipUntrusted is for a release that AllNamespaces may not take on its record's word.
	SkipUntrusted SkipReason = "untrusted"
	SkipBadTTL    SkipReason = "bad-ttl"
	// SkipBusy is for a release that Prune has chosen, and that is pending or being uninstalled.
	SkipBusy SkipReason = "busy"
	// SkipChanged is for a release that was chosen, and no longer met the choice when its turn came.
	SkipChanged SkipReason = "changed"
)

// Object is what became of one object, with the fields that docs/uninstall.md lists. A name that was re-created is listed once for each UID.
type Object = report.Object

// Outcome is what became of an object.
type Outcome = report.Outcome

// The outcomes.
const (
	Removed   = report.Removed
	Kept      = report.Kept
	Remaining = report.Remaining
	Planned   = report.Planned
)

// Actor is who removed an object.
type Actor = engine.Actor

// The actors.
const (
	// ByHelm is the part that plain `helm uninstall` does too: the latest manifest, and hook delete policies.
	ByHelm = engine.ByHelm
	// ByCollector is the garbage collector, or another of the cluster's controllers.
	ByCollector = engine.ByCollector
	// ByTidy is the rest.
	ByTidy = engine.ByTidy
)

// Litter sums up what a scan has found of one release.
type Litter = report.Litter

// Pending is a release that a scan has found stuck in one of Helm's pending states.
type Pending = report.Pending

// NotChecked is a part of the cluster that could not be read.
type NotChecked = report.NotChecked

// The exit codes of `helm tidy`.
const (
	ExitClean      = report.ExitClean
	ExitError      = report.ExitError
	ExitRemaining  = report.ExitRemaining
	ExitNotChecked = report.ExitNotChecked
)

// Failed returns the report of a run that could not start.
func Failed(err error) *Report { return &report.New().Fail(err).Close().Report }
