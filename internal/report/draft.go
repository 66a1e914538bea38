package report

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Draft is a Report that is being written. Its methods are no part of the public API.
type Draft struct{ Report }

// New returns an empty draft.
func New() *Draft {
	return &Draft{Report{APIVersion: "helm-tidy/v1", Kind: "Report", Objects: []Object{}, NotChecked: []NotChecked{}}}
}

// Has reports whether an object has the outcome.
func (r *Draft) Has(outcome Outcome) bool { return r.has(outcome) }

// AsScan makes what is planned count as left over.
func (r *Draft) AsScan() { r.scan = true }

// Halt notes that the run did not begin, for want of a read.
func (r *Draft) Halt() { r.halted = true }

// ReleaseStays reports whether the run has failed to remove its release or, if it is a dry run, shows that it would.
func (r *Draft) ReleaseStays(dryRun bool) bool {
	return r.err != nil || r.halted || ((r.has(Remaining) || r.blind) && !dryRun)
}

// InNamespace puts the namespace before the error, if there is one.
func (r *Draft) InNamespace(namespace string) {
	if r.err != nil {
		r.err = fmt.Errorf("namespace %s: %w", namespace, r.err)
	}
}

// Fail adds an error, if there is one.
func (r *Draft) Fail(err error) *Draft {
	r.err = errors.Join(r.err, err)
	return r
}

// Warn reports whether the warning is new.
func (r *Draft) Warn(warning string) bool {
	known := slices.Contains(r.Warnings, warning)
	if !known {
		r.Warnings = append(r.Warnings, warning)
	}
	return !known
}

// Close works out the verdict.
func (r *Draft) Close() *Draft {
	if r.err != nil {
		r.Error = r.err.Error()
	}
	r.Clean = r.err == nil && !r.blind && !r.failsStrict && !r.unfinished && !r.has(Remaining) && !r.has(Planned)
	return r
}

// Merge adds one release's report, and lists each object once. If two releases list one, the one that
// keeps it gives way: it may be keeping it for the other's sake.
func (r *Draft) Merge(part *Draft) {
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
		r.Warn(warning)
	}
	r.Releases, r.Skipped = append(r.Releases, part.Releases...), append(r.Skipped, part.Skipped...)
	r.blind, r.unfinished = r.blind || part.blind, r.unfinished || part.has(Remaining)
	r.failsStrict, r.halted = r.failsStrict || part.failsStrict, r.halted || part.halted
	r.Fail(part.err)
}

// Of closes the report as that of one release.
func (r *Draft) Of(id kube.ReleaseID, err error) *Draft {
	result := Release{Name: id.Name, Namespace: id.Namespace}
	if err != nil {
		result.Error = err.Error()
		r.Fail(fmt.Errorf("release %q: %w", id.Name, err))
	}
	result.Clean = r.Close().Clean
	r.Releases = []Release{result}
	return r
}
