package uninstall

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/report"
)

// Report is the result of a run. Its JSON is what `-o json` prints.
type Report struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Clean is true when nothing remains or is planned, nothing that matters was unreadable, and nothing failed.
	Clean  bool `json:"clean"`
	DryRun bool `json:"dryRun,omitempty"`
	// Choice says how the releases were chosen, if they were not named.
	Choice     string       `json:"choice,omitempty"`
	Releases   []Release    `json:"releases,omitempty"`
	Skipped    []Skipped    `json:"skipped,omitempty"`
	Objects    []Object     `json:"objects"`
	NotChecked []NotChecked `json:"notChecked"`
	Warnings   []string     `json:"warnings,omitempty"`
	Error      string       `json:"error,omitempty"`

	err  error
	scan bool
	// blind is true if something that the release uses could not be read, and failsStrict if anything could not under --strict.
	blind, failsStrict bool
	// halted is true if a run did not begin, for want of a read.
	halted bool
	// unfinished is true if something remained of one of several releases, even if a later one then removed it.
	unfinished bool
}

// Skipped is a release that a choice has passed over. It does not count against a clean result.
type Skipped struct {
	Name      string     `json:"name"`
	Namespace string     `json:"namespace"` // of its records
	Reason    SkipReason `json:"reason"`
	Detail    string     `json:"detail"`
}

// SkipReason is why a release was skipped. A value never changes, but later versions may add more.
type SkipReason string

// The reasons.
const (
	SkipProtected SkipReason = "protected"
	// SkipManaged is for a release that a deployer, such as Flux or Fleet, would install again.
	SkipManaged SkipReason = "managed"
	// SkipUntrusted is for a release that AllNamespaces may not take on its record's word.
	SkipUntrusted SkipReason = "untrusted"
	SkipBadTTL    SkipReason = "bad-ttl"
	// SkipChanged is for a release that was chosen, and no longer met the choice when its turn came.
	SkipChanged SkipReason = "changed"
)

// Release is the result for one of the releases that were named or chosen.
type Release struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	Clean     bool   `json:"clean"`
	// NotFound is true when it had no record and nothing to remove.
	NotFound bool   `json:"notFound,omitempty"`
	Error    string `json:"error,omitempty"`
}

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

// NotChecked is a part of the cluster that could not be read.
type NotChecked = report.NotChecked

// The exit codes of `helm tidy`.
const (
	ExitClean      = 0
	ExitError      = 1
	ExitRemaining  = 2
	ExitNotChecked = 3
)

func newReport() *Report {
	return &Report{APIVersion: "helm-tidy/v1", Kind: "Report", Objects: []Object{}, NotChecked: []NotChecked{}}
}

// Failed returns the report of a run that could not start.
func Failed(err error) *Report { return newReport().fail(err).close() }

// Err returns why the run failed or refused, if it did.
func (r *Report) Err() error { return r.err }

// ExitCode returns the status that `helm tidy` exits with.
func (r *Report) ExitCode() int {
	switch {
	case r.err != nil:
		return ExitError
	case r.DryRun && (r.failsStrict || r.halted):
		return ExitNotChecked
	case r.DryRun:
		return ExitClean
	case r.has(Remaining), r.unfinished, r.scan && r.has(Planned):
		return ExitRemaining
	case r.blind, r.failsStrict:
		return ExitNotChecked
	}
	return ExitClean
}

func (r *Report) has(outcome Outcome) bool {
	return slices.ContainsFunc(r.Objects, func(o Object) bool { return o.Outcome == outcome })
}

func (r *Report) fail(err error) *Report {
	r.err = errors.Join(r.err, err)
	return r
}

// warn reports whether the warning is new.
func (r *Report) warn(warning string) bool {
	known := slices.Contains(r.Warnings, warning)
	if !known {
		r.Warnings = append(r.Warnings, warning)
	}
	return !known
}

func (r *Report) close() *Report {
	if r.err != nil {
		r.Error = r.err.Error()
	}
	r.Clean = r.err == nil && !r.blind && !r.failsStrict && !r.unfinished && !r.has(Remaining) && !r.has(Planned)
	return r
}

// merge adds one release's report, and lists each object once. If two releases list one, the one that
// keeps it gives way: it may be keeping it for the other's sake.
func (r *Report) merge(part *Report) {
	listed := map[types.UID]int{}
	for i, o := range r.Objects {
		listed[o.UID] = i
	}
	for _, o := range part.Objects {
		switch i, twice := listed[o.UID]; {
		case !twice || o.UID == "":
			r.Objects = append(r.Objects, o)
		case o.Outcome != Kept || r.Objects[i].Outcome == Kept:
			r.Objects[i] = o
		}
	}
	for _, gap := range part.NotChecked {
		same := func(known NotChecked) bool { return known.Resource == gap.Resource && known.Namespace == gap.Namespace }
		if i := slices.IndexFunc(r.NotChecked, same); i < 0 {
			r.NotChecked = append(r.NotChecked, gap)
		} else if gap.Needed {
			r.NotChecked[i] = gap
		}
	}
	for _, warning := range part.Warnings {
		r.warn(warning)
	}
	r.Releases, r.Skipped = append(r.Releases, part.Releases...), append(r.Skipped, part.Skipped...)
	r.blind, r.unfinished = r.blind || part.blind, r.unfinished || part.has(Remaining)
	r.failsStrict, r.halted = r.failsStrict || part.failsStrict, r.halted || part.halted
	r.fail(part.err)
}
