package engine

import (
	"context"
	"fmt"
	"io"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
)

func TestAnOutageInAnyPhaseIsWaitedOut(t *testing.T) {
	for _, phase := range []Phase{Surveying, PreDeleteHooks, DeletingManifest, PostDeleteHooks, Converging, Proving} {
		withFixture(t, func(t *testing.T, f *fixture) {
			f.dependent("child", f.installed("web"))
			f.hook(PreDeleteHooks, "before")
			f.hook(PostDeleteHooks, "after")
			f.runTo(phase)

			f.server.down = true
			f.runFor(2 * readinessWait)
			assert.Equal(t, phase, f.Phase())
			assert.ErrorIs(t, f.Outage(), syscall.ECONNREFUSED, "in phase %d", phase)

			f.server.down = false
			require.NoError(t, f.run(), "in phase %d", phase)
			assert.NoError(t, f.Outage())
			assert.ElementsMatch(t, []string{"web", "child", "before", "after"}, f.server.deletes(), "in phase %d", phase)
		})
	}
}

func TestThePausesDuringAnOutageDoubleUpToTwoSeconds(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.runTo(DeletingManifest)
		f.server.down = true
		for _, milliseconds := range []int64{100, 200, 400, 800, 1600, 2000, 2000} {
			wait, err := f.Step(t.Context())
			require.NoError(t, err)
			assert.Equal(t, milliseconds, wait.Milliseconds())
		}
	})
}

func TestAServerThatIsBackIsLeftAloneUntilItIsReady(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.runTo(DeletingManifest)
		f.server.down = true
		f.runFor(time.Second)

		f.server.down, f.server.starting, f.server.requests = false, true, nil
		f.runFor(10 * time.Second)
		assert.Len(t, f.server.requests, f.server.count("GET readyz"), "its denials would pass for answers")

		f.server.starting = false
		require.NoError(t, f.run())
	})
}

func TestAnOutageIsStillTheCauseWhenTheTimeRunsOutDuringARetry(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.runTo(DeletingManifest)
		f.server.down = true
		f.runFor(time.Second)
		time.Sleep(readinessWait) // after which a step tries its luck

		ctx, cancel := context.WithTimeout(t.Context(), 2*latency)
		defer cancel()
		_, err := f.Step(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.ErrorIs(t, f.Outage(), syscall.ECONNREFUSED)
	})
}

func TestOnlyWhatWaitingCanCureIsTransient(t *testing.T) {
	assert.True(t, Transient(io.ErrUnexpectedEOF))
	assert.True(t, Transient(fmt.Errorf("the CRD exists, but %w", cluster.ErrNotServedYet)))
	assert.False(t, Transient(&HookError{Err: io.ErrUnexpectedEOF, Unfinished: true}), "a retry could run the hook twice")
	assert.False(t, Transient(deniedByRBAC("web")))
	assert.False(t, Transient(nil))
}
