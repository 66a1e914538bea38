package uninstall

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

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
