package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

const claimProtection = "kubernetes.io/pvc-protection"

func live(kind plan.Kind, name string, owners ...string) *plan.Object {
	o := &plan.Object{Ref: plan.Ref{Kind: kind, Namespace: "demo", Name: name}, UID: types.UID(name)}
	if plan.IsContainer(kind) {
		o.Namespace = ""
	}
	for _, owner := range owners {
		o.Owners = append(o.Owners, plan.Owner{UID: types.UID(owner)})
	}
	return o
}

// deleted marks the object as deleted a minute before noon.
func deleted(o *plan.Object, finalizers ...string) *plan.Object {
	o.DeletionTimestamp, o.Finalizers = noon.Add(-time.Minute), finalizers
	return o
}

func stoppingPod(node string, grace time.Duration, finalizers ...string) *plan.Object {
	pod := deleted(live(plan.Pod, "web"), finalizers...)
	pod.Node, pod.GracePeriod, pod.DeletionTimestamp = node, grace, pod.DeletionTimestamp.Add(grace)
	return pod
}

func mounting(claim string, pod *plan.Object) *plan.Object {
	pod.Mounts = []string{claim}
	return pod
}

var widget = plan.Kind{Group: "example.com", Kind: "Widget"}

func worldOf(objects []*plan.Object) *plan.World {
	world := plan.NewWorld()
	world.Now, world.Types = noon, map[plan.Kind]plan.Type{widget: {Namespaced: true, Resource: "widgets.example.com"}}
	for _, o := range objects {
		world.Objects[o.UID] = o
	}
	return world
}

const foreground = metav1.FinalizerDeleteDependents

func TestWaitingIsFollowedDownToTheObjectsThatWaitForNoOther(t *testing.T) {
	for name, c := range map[string]struct {
		objects []*plan.Object // the first is asked about
		want    []string
	}{
		"through foreground deletions": {[]*plan.Object{
			deleted(live(widget, "top"), foreground), deleted(live(widget, "middle", "top"), foreground), live(plan.Pod, "leaf", "middle"),
		}, []string{"leaf"}},
		"from a Namespace, through a claim": {[]*plan.Object{
			deleted(live(plan.Namespace, "demo")), deleted(live(plan.Claim, "data")), mounting("data", live(plan.Pod, "db")),
		}, []string{"db"}},
		"from a CRD to its objects alone": {[]*plan.Object{
			deleted(live(plan.CRD, "widgets.example.com")), live(widget, "one"), live(plan.Pod, "other"),
		}, []string{"one"}},
		"not from a background deletion": {objects: []*plan.Object{deleted(live(widget, "top"), "example.com/hold"), live(plan.Pod, "leaf", "top")}},
		"not from what nobody deleted":   {objects: []*plan.Object{live(plan.Namespace, "demo"), live(plan.Pod, "inside")}},
		"not round a cycle": {objects: []*plan.Object{
			deleted(live(widget, "hen", "egg"), foreground), deleted(live(widget, "egg", "hen"), foreground),
		}},
	} {
		var names []string
		for _, o := range newAwaiting(worldOf(c.objects)).Awaited(c.objects[0]) {
			names = append(names, o.Name)
		}
		assert.Equal(t, c.want, names, name)
	}
}

func TestEveryObstacleOfADeletedObjectIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		objects []*plan.Object // the first is asked about
		want    []Cause
		detail  string // of the last obstacle
	}{
		"a finalizer": {[]*plan.Object{deleted(live(widget, "one"), "example.com/hold")}, []Cause{Finalizer}, "example.com/hold"},
		"a finalizer and a dependent": {
			[]*plan.Object{deleted(live(widget, "one"), "example.com/hold", foreground), live(plan.Pod, "leaf", "one")},
			[]Cause{Finalizer, OtherObjects}, "Pod/leaf",
		},
		"a pod that has time":  {[]*plan.Object{stoppingPod("well", time.Hour)}, []Cause{GracePeriod}, "1h"},
		"a pod that is late":   {[]*plan.Object{stoppingPod("well", time.Second)}, []Cause{Kubelet}, "kubelet"},
		"a pod on a dead node": {[]*plan.Object{stoppingPod("dead", time.Hour, "example.com/hold")}, []Cause{Finalizer, NodeUnreachable}, "NotReady"},
		"orphaning":            {[]*plan.Object{deleted(live(widget, "one"), metav1.FinalizerOrphanDependents)}, []Cause{Orphaning}, "collector"},
		"a mounted claim": {
			[]*plan.Object{deleted(live(plan.Claim, "data"), claimProtection), mounting("data", live(plan.Pod, "db"))}, []Cause{Mounted}, "Pod/db",
		},
		"a claim whose pod is stopping": {
			[]*plan.Object{deleted(live(plan.Claim, "data"), claimProtection), mounting("data", stoppingPod("well", time.Hour))},
			[]Cause{OtherObjects}, "Pod/web",
		},
		"a claim that nothing mounts": {[]*plan.Object{deleted(live(plan.Claim, "data"), claimProtection)}, []Cause{ControlPlane}, claimProtection},
		"a bound volume":              {[]*plan.Object{deleted(live(plan.Volume, "disk"), plan.VolumeProtection)}, []Cause{Bound}, "claim"},
		"nothing visible":             {[]*plan.Object{deleted(live(widget, "one"))}, []Cause{ControlPlane}, "API server"},
	} {
		world := worldOf(c.objects)
		account := &Account{
			awaiting: newAwaiting(world), observer: &Observer{view: &cluster.View{World: world}},
			nodes: map[string]string{"well": "", "dead": "a NotReady node"},
		}
		obstacles, err := account.Obstacles(t.Context(), c.objects[0])
		require.NoError(t, err, name)
		var causes []Cause
		for _, obstacle := range obstacles {
			causes = append(causes, obstacle.Cause)
		}
		require.Equal(t, c.want, causes, name)
		assert.Contains(t, obstacles[len(obstacles)-1].Detail, c.detail, name)
	}
}

func TestAFinalizerCountsAsStuckOnlyOnceItsControllerHasHadTime(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.dependent("child", f.installed("held", "example.com/hold"))
		f.runFor(time.Second)
		assert.Equal(t, plan.ReasonFinalizer, f.outcome("held").Remains.Reason)
		assert.Empty(t, f.outcome("held").Remains.StuckFinalizers)
		assert.Equal(t, &Remains{Reason: plan.ReasonWaiting, Detail: "goes after its owner, ConfigMap/held"}, f.outcome("child").Remains)

		f.runFor(plan.FinalizerGrace)
		assert.Equal(t, []string{"example.com/hold"}, f.outcome("held").Remains.StuckFinalizers)
	})
}
