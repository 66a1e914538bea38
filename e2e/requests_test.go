package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// These tests bound counts from above, so a slow machine cannot fail them.

func TestALongWaitCostsFewRequestsAndEveryListIsPaged(t *testing.T) {
	s := scene.New(t)
	s.Install("held-by-finalizer")
	mark := s.Mark()
	s.Uninstall("--timeout=15s").Exits(2)

	requests := s.Requests(mark)
	first := slices.IndexFunc(requests, func(r lab.Request) bool { return r.Verb == "delete" })
	require.Positive(t, first)
	assert.Less(t, len(requests[first:]), 15*4+30, "four a second, after a quick start")
	for _, r := range requests {
		assert.True(t, r.Verb != "list" || strings.Contains(r.URI, "limit="), r.URI)
	}
}

func TestQPSAndBurstLimitAreHonoured(t *testing.T) {
	s := scene.New(t)
	s.Install("held-by-finalizer")
	mark, started := s.Mark(), time.Now()
	// The survey alone takes more than fifty requests, so it cannot finish.
	s.Uninstall("--qps=2", "--burst-limit=6", "--timeout=3s").Exits(1).Says("--timeout")
	requests := s.Requests(mark)
	assert.LessOrEqual(t, len(requests), 6+3+int(2*time.Since(started).Seconds()))
	// Discovery comes before --timeout starts, and on an old server takes a request for each group.
	assert.LessOrEqual(t, len(slices.DeleteFunc(requests, func(r lab.Request) bool { return r.Object.Resource == "" })), 6+2*3)
	assert.Empty(t, s.Writes(mark))
}

func TestAChartThatGeneratesNothingPaysNothingForThoseProofs(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(workloadWith("Deployment", "web", mountingSecrets("login"), "args: [--config=etc/web]") + secretWith("login", "")))
	s.Settle(1)
	mark := s.Mark()
	s.Uninstall("--dry-run").Exits(0)

	seen := map[string]bool{}
	for _, r := range s.Requests(mark) {
		// The release's record is read once in full, and other releases' records are looked for in both drivers.
		isRecords := strings.Contains(r.URI, "owner%3Dhelm")
		// Another test's CRD may go between discovery and the listing, which is then checked.
		if r.Object.Resource == "" || isRecords || (r.Verb == "get" && r.Object.Namespace == "") {
			continue
		}
		assert.Equal(t, "list", r.Verb, r.URI)
		assert.False(t, seen[r.URI], "listed twice: %s", r.URI)
		assert.Contains(t, []string{"", s.Namespace}, r.Object.Namespace, r.URI)
		seen[r.URI] = true
	}
	assert.NotEmpty(t, seen)
}
