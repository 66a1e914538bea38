package report

import (
	"slices"
)

// Report is the result of a run. Its JSON is what `-o json` prints.
type Report struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Clean is true when nothing remains or is planned, nothing that matters was unreadable, and nothing failed.
	Clean  bool `json:"clean"`
	DryRun bool `json:"dryRun,omitempty"`
	// Choice says how the releases were chosen, if they were not named.
	Choice   string    `json:"choice,omitempty"`
	Releases []Release `json:"releases,omitempty"`
	Skipped  []Skipped `json:"skipped,omitempty"`
	Objects  []Object  `json:"objects"`
	// Litter and Pending are those of a scan with no name.
	Litter     []Litter     `json:"litter,omitempty"`
	Pending    []Pending    `json:"pending,omitempty"`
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

// Release is the result for one of the releases that were named or chosen.
type Release struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	Clean     bool   `json:"clean"`
	// NotFound is true when it had no record and nothing to remove.
	NotFound bool   `json:"notFound,omitempty"`
	Error    string `json:"error,omitempty"`
}

// The exit codes of `helm tidy`.
const (
	ExitClean      = 0
	ExitError      = 1
	ExitRemaining  = 2
	ExitNotChecked = 3
)

// Err returns why the run failed or refused, if it did.
func (r *Report) Err() error { return r.err }

// ExitCode returns the status that `helm tidy` exits with.
func (r *Report) ExitCode() int {
	switch {
	case r.err != nil:
		return ExitError
	case r.DryRun && (r.blind || r.failsStrict || r.halted):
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
