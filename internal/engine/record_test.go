package engine

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/engine/internal/write"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

func TestARecordThatCannotBeUpdatedIsWarnedOfAndTheRunCarriesOn(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.hook(PreDeleteHooks, "before")
		f.record.saveErr = fmt.Errorf("%w: it has no room", ErrReadOnly)

		f.runTo(PreDeleteHooks)
		require.NotEmpty(t, f.warnings, "the warning comes before the first write")
		assert.Regexp(t, "may not resume fully.*no room", f.warnings[0])
		require.NoError(t, f.run())
		assert.Equal(t, []string{"create before", "delete web", "delete before", "purge"}, f.server.writes)
	})
}

func TestAnyOtherFailureToJournalStopsTheRunBeforeItsFirstDelete(t *testing.T) {
	for _, failure := range []error{ErrTakenOver, errors.New("etcdserver: leader changed")} {
		withFixture(t, func(t *testing.T, f *fixture) {
			f.installed("web")
			f.record.saveErr = failure
			require.ErrorIs(t, f.run(), failure)
			assert.Empty(t, f.server.writes)
			assert.False(t, f.Phase().DeletesBegun())
		})
	}
}

func TestHistoryThatCannotBeMarkedAsUninstalledIsWarnedOf(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.record.finishErr = ErrReadOnly
		require.NoError(t, f.run())
		assert.Equal(t, Finished, f.Phase())
		require.Len(t, f.warnings, 1)
		assert.Contains(t, f.warnings[0], "does not show it as uninstalled")
	})
}

func TestAResumedRunRepeatsNoFinishedHookAndNeverTurnsTheJournalBack(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.hook(PreDeleteHooks, "before")
		f.hook(PostDeleteHooks, "after")
		f.record.journal.Phase = PostDeleteHooks

		require.NoError(t, f.run())
		assert.Equal(t, []string{"delete web", "create after", "journal converge", "delete after", "purge"}, f.server.writes)
	})
}

func TestNoHookRunsOnceAnotherUninstallHasPurgedTheRecord(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.hook(PreDeleteHooks, "before")
		f.hook(PostDeleteHooks, "after")
		f.record.saveErr = ErrPurged

		require.NoError(t, f.run())
		assert.Equal(t, []string{"delete web", "purge"}, f.server.writes)
	})
}

func TestAnOwnerIsJournaledIfNothingElseTiesItsDependentsToTheRelease(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.dependent("child", f.installed("web"))
		child := f.server.objects["child"]
		f.dependent("grandchild", child)
		childless := f.installed("settings")

		f.runTo(DeletingWebhooks)
		assert.Empty(t, f.server.deletes())
		assert.Contains(t, f.record.journal.Notes, facts.Note{UID: child.UID})
		assert.NotContains(t, f.record.journal.Notes, facts.Note{UID: childless.UID})
	})
}

func TestTheGateSendsNothingForAStepThatNoPlanIssued(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.start()
		_, err := f.gate.Send(t.Context(), plan.Step{})
		require.ErrorIs(t, err, write.ErrNotIssued)
		assert.Empty(t, f.server.writes)
	})
}
