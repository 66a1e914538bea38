package report

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheWorstNewsSetsTheExitCode(t *testing.T) {
	with := func(outcome Outcome) []Object { return []Object{{Outcome: outcome}} }
	for name, c := range map[string]struct {
		report Report
		code   int
		clean  bool
	}{
		"kept":                {Report{Objects: with(Kept)}, 0, true},
		"dry run":             {Report{DryRun: true, Objects: with(Planned)}, 0, false},
		"dry run, unread":     {Report{DryRun: true, blind: true, Objects: with(Planned)}, 3, false},
		"scan":                {Report{scan: true, Objects: with(Planned)}, 2, false},
		"strict dry run":      {Report{DryRun: true, failsStrict: true, Objects: with(Planned)}, 3, false},
		"unread":              {Report{blind: true}, 3, false},
		"remaining, unread":   {Report{blind: true, Objects: with(Remaining)}, 2, false},
		"an error, remaining": {Report{err: errors.New("no"), Objects: with(Remaining)}, 1, false},
	} {
		assert.Equal(t, c.code, c.report.ExitCode(), name)
		assert.Equal(t, c.clean, (&Draft{c.report}).Close().Clean, name)
	}
}

func TestALaterReleaseHasTheLastWordOnASharedObject(t *testing.T) {
	report := &Draft{Report{Objects: []Object{{UID: "hook", Outcome: Kept}, {UID: "claim", Outcome: Kept}}}}
	report.Merge(&Draft{Report{Objects: []Object{{UID: "hook", Outcome: Removed}}}})
	assert.ElementsMatch(t, []Object{{UID: "claim", Outcome: Kept}, {UID: "hook", Outcome: Removed}}, report.Objects)
}
