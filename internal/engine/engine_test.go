package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/internal/reason"
)

func TestARunPassesThroughThePhasesAndJournalsEachBeforeItsWrites(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.hook(PreDeleteHooks, "before")
		f.hook(PostDeleteHooks, "after")
		f.runTo(Planned)
		assert.Empty(t, f.server.writes, "a dry run ends here")

		require.NoError(t, f.run())
		assert.Equal(t, []Phase{
			Planned, PreDeleteHooks, DeletingWebhooks, DeletingFirst, DeletingManifest,
			PostDeleteHooks, Converging, Proving, DeletingStorageNamespace, ClosingRecord, AwaitingStorageNamespace, Purged,
		}, f.phases)
		require.Len(t, f.server.writes, 10)
		assert.Equal(t, []string{
			"journal pre-delete", "create before", "journal delete", "delete web", "journal post-delete", "create after", "journal converge",
		}, f.server.writes[:7])
		assert.ElementsMatch(t, []string{"delete before", "delete after"}, f.server.writes[7:9])
		assert.Equal(t, "purge", f.server.writes[9])
	})
}

func TestStepReturnsItsWaitsInsteadOfSleeping(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		// The run has to wait for a finalizer, then for the collector, and then for the quiet time.
		f.config.CollectorWait = time.Second
		f.dependent("child", f.installed("held", "example.com/hold"))
		f.start()
		var waited time.Duration
		for !f.Phase().Done() {
			began, requests := time.Now(), len(f.server.requests)
			wait, err := f.Step(t.Context())
			require.NoError(t, err)
			require.LessOrEqual(t, time.Since(began), time.Duration(len(f.server.requests)-requests)*latency, "in phase %d", f.Phase())
			time.Sleep(wait)
			if waited += wait; waited > time.Minute {
				delete(f.server.objects, "held")
			}
		}
		assert.Equal(t, []string{"held", "child"}, f.server.deletes())
	})
}

func TestAStepThatComesEarlySendsNothing(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("held", "example.com/hold")
		f.runFor(10 * time.Second)
		wait, err := f.Step(t.Context())
		require.NoError(t, err)
		requests := len(f.server.requests)

		time.Sleep(wait / 2)
		rest, err := f.Step(t.Context())
		require.NoError(t, err)
		assert.Equal(t, wait-wait/2, rest)
		assert.Len(t, f.server.requests, requests)
	})
}

func TestAHookThatWouldReplaceAStrangersObjectIsRefusedBeforeAnyWrite(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.hook(PostDeleteHooks, "taken")
		f.server.put(metav1.ObjectMeta{Name: "taken"})

		require.ErrorIs(t, f.run(), ErrRefused)
		assert.Len(t, f.Plan().HookConflicts, 1)
		assert.Empty(t, f.server.writes)

		f.config.Record.Hooks = nil
		f.start()
		require.NoError(t, f.run())
		assert.Equal(t, []string{"web"}, f.server.deletes())
	})
}

func TestAReinstallAfterTheSurveyStopsTheRunBeforeItsFirstDelete(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.runTo(Planned)
		f.record.checkErr = ErrReinstalled
		require.ErrorIs(t, f.run(), ErrReinstalled)
		assert.Empty(t, f.server.deletes())
	})
}

func TestWhatComesBackDuringTheProofIsRemovedBeforeThePurge(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		web := f.installed("web")
		f.runTo(Proving)
		f.dependent("child", web)

		require.NoError(t, f.run())
		assert.Equal(t, []string{"journal delete", "delete web", "journal converge", "delete child", "purge"}, f.server.writes)
	})
}

func TestADeleteThatRBACForbidsEndsTheRunAndKeepsTheRecord(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.server.refusals["web"] = deniedByRBAC("web")

		require.ErrorIs(t, f.run(), ErrStuck)
		assert.Equal(t, 1, f.server.count("DELETE web"))
		assert.NotContains(t, f.server.writes, "purge")
		remains := f.outcome("web").Remains
		assert.Equal(t, reason.DeleteRefused, remains.Reason)
		assert.True(t, remains.NeedsOtherUser)
	})
}

func TestADeleteThatAdmissionDeniesIsRetriedLessAndLessOften(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.server.refusals["web"] = apierrors.NewBadRequest(`admission webhook "freeze" denied the request: cannot delete now`)
		f.runFor(time.Minute)
		assert.InDelta(t, 12, f.server.count("DELETE web"), 2, "doubling from 100ms, and then every 10s")
		assert.False(t, f.outcome("web").Remains.NeedsOtherUser)

		clear(f.server.refusals)
		require.NoError(t, f.run())
		assert.Equal(t, []string{"web"}, f.server.deletes())
	})
}
