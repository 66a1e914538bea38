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
