package scene

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
)

// Result is how a command ended. Its checks return it, so that they chain, and show its output when they fail.
type Result struct {
	Code           int
	Stdout, Stderr string

	t       *testing.T
	command string
}

func (r Result) String() string {
	return fmt.Sprintf("$ %s\n%s%s[exit %d]", r.command, r.Stderr, r.Stdout, r.Code)
}

// Exits ends the test unless the command had that exit code.
func (r Result) Exits(code int) Result {
	r.t.Helper()
	require.Equal(r.t, code, r.Code, "exit code of\n%s", r)
	return r
}

// Says checks that each phrase is on stdout or stderr.
func (r Result) Says(phrases ...string) Result {
	r.t.Helper()
	for _, phrase := range phrases {
		assert.Contains(r.t, r.Stdout+r.Stderr, phrase, "output of %s", r.command)
	}
	return r
}

// Omits checks that no phrase is on stdout or stderr.
func (r Result) Omits(phrases ...string) Result {
	r.t.Helper()
	for _, phrase := range phrases {
		assert.NotContains(r.t, r.Stdout+r.Stderr, phrase, "output of %s", r.command)
	}
	return r
}

// Lists checks that the report has each object with that outcome and reason. The reason "" stands for any.
func (r Result) Lists(outcome Outcome, reason Reason, refs ...string) Result {
	r.t.Helper()
	require.NotEmpty(r.t, refs, "no objects to look for")
	report := r.Report()
	for _, ref := range refs {
		entries := report.Entries(ref)
		found := slices.ContainsFunc(entries, func(e Entry) bool {
			return e.Outcome == outcome && e.Reason != "" && (reason == "" || e.Reason == reason)
		})
		assert.True(r.t, found, "%s should be %s (%s), but is listed as %+v by\n%s", ref, outcome, reason, entries, r)
	}
	return r
}

// Report parses stdout, which must be one JSON report and nothing else.
func (r Result) Report() Report {
	r.t.Helper()
	var report Report
	require.NoError(r.t, json.Unmarshal([]byte(r.Stdout), &report), "stdout of\n%s", r)
	require.Equal(r.t, "helm-tidy/v1", report.APIVersion, r)
	return report
}

// Entry returns the report's one entry for the object.
func (r Result) Entry(ref string) Entry {
	r.t.Helper()
	entries := r.Report().Entries(ref)
	require.Len(r.t, entries, 1, "entries for %s in\n%s", ref, r)
	return entries[0]
}

// Outcome and Reason have no constants, so that tests spell out the words that users' scripts match.
type (
	Outcome string
	Reason  string
)

// Report is the documented report. It is not the product's own type, so that a renamed field fails the tests.
type Report struct {
	APIVersion string  `json:"apiVersion"`
	Kind       string  `json:"kind"`
	Clean      bool    `json:"clean"`
	Objects    []Entry `json:"objects"`
	NotChecked []struct {
		Resource string `json:"resource"`
		Error    string `json:"error"`
	} `json:"notChecked"`
	Error string `json:"error"`
}

// Entry is one object in a Report.
type Entry struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Namespace  string    `json:"namespace"`
	Name       string    `json:"name"`
	UID        types.UID `json:"uid"`
	Release    string    `json:"release"`
	Outcome    Outcome   `json:"outcome"`
	By         string    `json:"by"`
	Reason     Reason    `json:"reason"`
	Detail     string    `json:"detail"`
	Hint       string    `json:"hint"`
}

// Ref returns the entry's "Kind/name".
func (e Entry) Ref() string { return e.Kind + "/" + e.Name }

// Entries returns the entries for an object. A name that was re-created has one for each UID.
func (r Report) Entries(ref string) []Entry {
	return slices.DeleteFunc(slices.Clone(r.Objects), func(e Entry) bool { return e.Ref() != ref })
}

// Refs returns the objects that have that outcome, sorted.
func (r Report) Refs(outcome Outcome) []string {
	var refs []string
	for _, entry := range r.Objects {
		if entry.Outcome == outcome {
			refs = append(refs, entry.Ref())
		}
	}
	slices.Sort(refs)
	return slices.Compact(refs)
}
