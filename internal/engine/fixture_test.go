package engine

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
)

var shop = kube.ReleaseID{Name: "shop", Namespace: "demo"}

// fixture is an uninstall of the release shop, on a fake server and by synctest's clock. Waiting takes no real time, and
// durations are exact.
type fixture struct {
	*Engine  // from start on
	t        *testing.T
	server   *fakeServer
	record   *fakeRecord
	config   Config
	warnings []string
	phases   []Phase // each one entered
}

func withFixture(t *testing.T, test func(*testing.T, *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{t: t, server: &fakeServer{objects: map[string]*metav1.ObjectMeta{}, refusals: map[string]*apierrors.StatusError{}}}
		f.record = &fakeRecord{server: f.server, hooks: map[Phase][]*Hook{}}
		release := &inventory.Inventory{
			ReleaseID: shop, StorageNamespace: shop.Namespace, Manifest: map[kube.Ref]inventory.Listing{}, Hooks: map[kube.Ref]inventory.Hook{},
		}
		f.config = Config{Task: plan.Task{Mode: rule.Uninstall, Release: release}, Others: noOtherReleases{}}
		f.config.Record = Record{Check: f.record.Check, Journal: f.record, Hooks: f.record, Closer: f.record}
		f.config.Notify = func(level Level, message string) {
			if level == Warning {
				f.warnings = append(f.warnings, message)
			}
		}
		test(t, f)
	})
}

func configMapRef(name string) kube.Ref {
	return kube.Ref{Kind: kube.ConfigMap, Namespace: shop.Namespace, Name: name}
}

// installed adds a ConfigMap to the manifest and to the cluster.
func (f *fixture) installed(name string, finalizers ...string) *metav1.ObjectMeta {
	f.config.Task.Release.Manifest[configMapRef(name)] = inventory.Listing{Latest: true}
	return f.server.put(metav1.ObjectMeta{Name: name, Finalizers: finalizers, Annotations: map[string]string{
		"meta.helm.sh/release-name": shop.Name, "meta.helm.sh/release-namespace": shop.Namespace,
	}})
}

func (f *fixture) dependent(name string, owner *metav1.ObjectMeta) {
	f.server.put(metav1.ObjectMeta{
		Name: name, OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: owner.Name, UID: owner.UID}},
	})
}

// hook adds a delete hook that is a ConfigMap, with Helm's default policy.
func (f *fixture) hook(phase Phase, name string) {
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap"}}
	object.SetName(name)
	object.SetAnnotations(map[string]string{"helm.sh/hook": phaseNames[phase]})
	f.config.Task.Release.Hooks[configMapRef(name)] = inventory.Hook{PostDelete: phase == PostDeleteHooks}
	f.record.hooks[phase] = append(f.record.hooks[phase], &Hook{
		Objects: []*unstructured.Unstructured{object}, Policy: inventory.DeletePolicy{BeforeCreation: true},
	})
}

func (f *fixture) start() {
	f.t.Helper()
	client, err := cluster.Connect(f.t.Context(), &rest.Config{Host: "http://127.0.0.1", Transport: f.server})
	require.NoError(f.t, err)
	f.config.Reach = ReleaseReach(f.config.Task.Release, client.Types())
	f.Engine = New(client, f.config)
}

// stepUntil steps, and waits as it is told to, until the condition holds or a step fails.
func (f *fixture) stepUntil(reached func() bool) error {
	f.t.Helper()
	if f.Engine == nil {
		f.start()
	}
	for steps := 0; !reached(); steps++ {
		require.Less(f.t, steps, 1000, "the run makes no progress in phase %d", f.Phase())
		before := f.Phase()
		wait, err := f.Step(f.t.Context())
		if err != nil {
			return err
		}
		if f.Phase() != before {
			f.phases = append(f.phases, f.Phase())
		}
		time.Sleep(wait)
	}
	return nil
}

func (f *fixture) run() error {
	f.t.Helper()
	return f.stepUntil(func() bool { return f.Phase().Done() })
}

func (f *fixture) runTo(phase Phase) {
	f.t.Helper()
	require.NoError(f.t, f.stepUntil(func() bool { return f.Phase() == phase }))
}

func (f *fixture) runFor(duration time.Duration) {
	f.t.Helper()
	end := time.Now().Add(duration)
	require.NoError(f.t, f.stepUntil(func() bool { return time.Now().After(end) }))
}

// outcome returns the explained outcome of the newest object of that name.
func (f *fixture) outcome(name string) (found Outcome) {
	f.t.Helper()
	outcomes := f.Outcomes()
	f.Explain(f.t.Context(), outcomes)
	for _, outcome := range outcomes {
		if outcome.Name == name {
			found = outcome
		}
	}
	require.NotNil(f.t, found.Object, "%s has no outcome", name)
	return found
}

var phaseNames = map[Phase]string{
	PreDeleteHooks: "pre-delete", DeletingWebhooks: "delete", PostDeleteHooks: "post-delete", Converging: "converge",
}

type fakeRecord struct {
	server            *fakeServer
	journal           Journal
	hooks             map[Phase][]*Hook
	checkErr, saveErr error
	finishErr         error
}

func (r *fakeRecord) Check(context.Context) error              { return r.checkErr }
func (r *fakeRecord) BarReinstall(context.Context, bool) error { return nil }
func (r *fakeRecord) Load() Journal                            { return r.journal }
func (r *fakeRecord) DeleteHooks(phase Phase) []*Hook          { return r.hooks[phase] }

// Save counts as a write only if the phase is new.
func (r *fakeRecord) Save(_ context.Context, journal Journal) error {
	if r.saveErr != nil {
		return r.saveErr
	}
	if journal.Phase != r.journal.Phase {
		r.server.writes = append(r.server.writes, "journal "+phaseNames[journal.Phase])
	}
	r.journal = journal
	return nil
}

func (r *fakeRecord) Finish(context.Context) (purged bool, err error) {
	if r.finishErr != nil {
		return false, r.finishErr
	}
	r.server.writes = append(r.server.writes, "purge")
	return true, nil
}

type noOtherReleases struct{}

func (noOtherReleases) Refresh(context.Context) error { return nil }
func (noOtherReleases) Want(sets.Set[string]) bool    { return false }
func (noOtherReleases) Complete() bool                { return true }
func (noOtherReleases) Histories() []kube.ReleaseID   { return nil }
func (noOtherReleases) Gaps() []cluster.Gap           { return nil }

func (noOtherReleases) Inventories() ([]*inventory.Inventory, sets.Set[string]) {
	return nil, sets.New("")
}
