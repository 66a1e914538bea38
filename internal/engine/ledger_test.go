package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

func (f *fixture) credited(name string) credit {
	f.t.Helper()
	outcome := f.outcome(name)
	require.True(f.t, outcome.Gone, "%s is still there", name)
	return credit{outcome.By, outcome.Why}
}

func TestHelmIsCreditedOnlyWithWhatPlainHelmWouldDelete(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.installed("retired")
		f.config.Task.Release.Manifest[configMapRef("retired")] = inventory.Listing{Latest: false}
		f.hook(PreDeleteHooks, "left")
		f.hook(PreDeleteHooks, "expired")
		f.record.hooks[PreDeleteHooks][1].Policy.OnSuccess = true

		require.NoError(t, f.run())
		assert.Equal(t, ByHelm, f.credited("web").by)
		assert.Equal(t, ByHelm, f.credited("expired").by)
		assert.Equal(t, ByTidy, f.credited("left").by)
		assert.Equal(t, credit{ByTidy, "the latest revision does not list it"}, f.credited("retired"))
	})
}

func TestACollectorThatActsInItsTimeGetsTheCredit(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.config.CollectorWait = time.Minute
		f.dependent("child", f.installed("web"))
		f.runFor(time.Minute - time.Second)
		delete(f.server.objects, "child")

		require.NoError(t, f.run())
		assert.Equal(t, []string{"web"}, f.server.deletes())
		assert.Equal(t, ByCollector, f.credited("child").by)
		assert.False(t, f.CollectorIdle())
	})
}

func TestTidyGetsTheCreditOnceTheCollectorsTimeIsUp(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.config.CollectorWait = time.Minute
		f.dependent("child", f.installed("web"))
		f.dependent("grandchild", f.server.objects["child"])
		began := time.Now()

		require.NoError(t, f.run())
		assert.WithinRange(t, time.Now(), began.Add(time.Minute), began.Add(time.Minute+time.Second), "the time is for all levels together")
		assert.Equal(t, []string{"web", "child", "grandchild"}, f.server.deletes())
		assert.Equal(t, credit{ByTidy, "the collector had not acted in 1m0s"}, f.credited("child"))
		assert.True(t, f.CollectorIdle())
	})
}

func TestAnObjectThatIsCreatedAgainHasAnOutcomeForEachUID(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.installed("web")
		f.runTo(Proving)
		time.Sleep(time.Second)
		f.installed("web")

		require.NoError(t, f.run())
		require.Len(t, f.Outcomes(), 2)
		assert.Equal(t, ByHelm, f.Outcomes()[0].By)
		assert.Equal(t, reason.Unproven, f.outcome("web").Reason)
		assert.Equal(t, []string{"web"}, f.server.deletes())
	})
}

func TestTheCollectorIsNotBlamedForTheDependentsOfANewKind(t *testing.T) {
	for owner, idle := range map[kube.Kind]bool{kube.ReplicaSet: true, {Group: "example.com", Kind: "Widget"}: false} {
		l := newLedger()
		dependent := &kube.Object{Ref: kube.Ref{Kind: kube.Pod}, Owners: []kube.Owner{{Kind: owner}}}
		l.entries["pod"] = &entry{Verdict: plan.Verdict{Object: dependent, Proof: rule.Descendant.Gives}, credit: credit{by: ByTidy}, forCollector: true, gone: true}
		assert.Equal(t, idle, l.collectorIdle(), owner)
	}
}
