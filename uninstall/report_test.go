package uninstall

import (
	"errors"
	"testing"
	"time"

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
		"dry run":             {Report{DryRun: true, blind: true, Objects: with(Planned)}, 0, false},
		"scan":                {Report{scan: true, Objects: with(Planned)}, 2, false},
		"strict dry run":      {Report{DryRun: true, failsStrict: true, Objects: with(Planned)}, 3, false},
		"unread":              {Report{blind: true}, 3, false},
		"remaining, unread":   {Report{blind: true, Objects: with(Remaining)}, 2, false},
		"an error, remaining": {Report{err: errors.New("no"), Objects: with(Remaining)}, 1, false},
	} {
		assert.Equal(t, c.code, c.report.ExitCode(), name)
		assert.Equal(t, c.clean, c.report.close().Clean, name)
	}
}

func TestALaterReleaseHasTheLastWordOnASharedObject(t *testing.T) {
	report := &Report{Objects: []Object{{UID: "hook", Outcome: Kept}, {UID: "claim", Outcome: Kept}}}
	report.merge(&Report{Objects: []Object{{UID: "hook", Outcome: Removed}}})
	assert.ElementsMatch(t, []Object{{UID: "claim", Outcome: Kept}, {UID: "hook", Outcome: Removed}}, report.Objects)
}

func TestBadOptionsAreNamedBeforeAnyConnection(t *testing.T) {
	for cause, report := range map[string]*Report{
		"--cascade":          Run(t.Context(), Target{}, Options{Cascade: "sideways"}, "shop"),
		"--gc-wait":          Run(t.Context(), Target{}, Options{GCWait: -time.Second}, "shop"),
		"--keep-history":     Run(t.Context(), Target{}, Options{KeepHistory: true, DeleteNamespace: true}, "shop"),
		"not a release name": Run(t.Context(), Target{}, Options{}, "shop", "a,owner=me"),
		"no release":         Run(t.Context(), Target{}, Options{}),
		"no Config":          Run(t.Context(), Target{}, Options{}, "shop"),
		"label selector":     Sweep(t.Context(), Target{}, SweepOptions{Jobs: true, Selector: "a in"}),
		"needs --jobs":       Scan(t.Context(), Target{}, SweepOptions{Selector: "a=b"}),
	} {
		assert.Contains(t, report.Error, cause)
		assert.Equal(t, ExitError, report.ExitCode())
	}
}

func TestAHintRepeatsWhatBearsOnTheResult(t *testing.T) {
	c := &connection{Target: Target{Namespace: "demo", Context: "my cluster", PinContext: true, Kubeconfig: "staging"}}
	options := Options{Cascade: Orphan, KeepHistory: true, Common: Common{ForcePods: true, DryRun: true}}
	assert.Equal(t, "helm tidy uninstall shop -n demo --kube-context 'my cluster' --cascade orphan --keep-history --force-pods --no-hooks --kubeconfig staging",
		c.uninstallCommand("shop", options).With("--force-pods", "--no-hooks").String())
}
