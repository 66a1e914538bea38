package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

const claimProtection = "kubernetes.io/pvc-protection"

func live(kind kube.Kind, name string, owners ...string) *kube.Object {
	o := &kube.Object{Ref: kube.Ref{Kind: kind, Namespace: "demo", Name: name}, UID: types.UID(name)}
	if kube.IsContainer(kind) {
		o.Namespace = ""
	}
	for _, owner := range owners {
		o.Owners = append(o.Owners, kube.Owner{UID: types.UID(owner)})
	}
	return o
}

// deleted marks the object as deleted a minute before noon.
func deleted(o *kube.Object, finalizers ...string) *kube.Object {
	o.DeletionTimestamp, o.Finalizers = noon.Add(-time.Minute), finalizers
	return o
}

func stoppingPod(node string, grace time.Duration, finalizers ...string) *kube.Object {
	pod := deleted(live(kube.Pod, "web"), finalizers...)
	pod.Node, pod.GracePeriod, pod.DeletionTimestamp = node, grace, pod.DeletionTimestamp.Add(grace)
	return pod
}

func mounting(claim string, pod *kube.Object) *kube.Object {
	pod.Mounts = []string{claim}
	return pod
}

var widget = kube.Kind{Group: "example.com", Kind: "Widget"}

func worldOf(objects []*kube.Object) *facts.World {
	world := facts.NewWorld()
	world.Now, world.Types = noon, map[kube.Kind]kube.Type{widget: {Namespaced: true, Resource: "widgets.example.com"}}
	for _, o := range objects {
		world.Put(o)
	}
	return world
}

const foreground = metav1.FinalizerDeleteDependents

func TestWaitingIsFollowedDownToTheObjectsThatWaitForNoOther(t *testing.T) {
	for name, c := range map[string]struct {
		objects []*kube.Object // the first is asked about
		want    []string
	}{
		"through foreground deletions": {[]*kube.Object{
			deleted(live(widget, "top"), foreground), deleted(live(widget, "middle", "top"), foreground), live(kube.Pod, "leaf", "middle"),
		}, []string{"leaf"}},
		"from a Namespace, through a claim": {[]*kube.Object{
			deleted(live(kube.Namespace, "demo")), deleted(live(kube.Claim, "data")), mounting("data", live(kube.Pod, "db")),
		}, []string{"db"}},
		"from a CRD to its objects alone": {[]*kube.Object{
			deleted(live(kube.CRD, "widgets.example.com")), live(widget, "one"), live(kube.Pod, "other"),
		}, []string{"one"}},
		"not from a background deletion": {objects: []*kube.Object{deleted(live(widget, "top"), "example.com/hold"), live(kube.Pod, "leaf", "top")}},
		"not from what nobody deleted":   {objects: []*kube.Object{live(kube.Namespace, "demo"), live(kube.Pod, "inside")}},
		"not round a cycle": {objects: []*kube.Object{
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
		objects []*kube.Object // the first is asked about
		want    []Cause
		detail  string // of the last obstacle
	}{
		"a finalizer": {[]*kube.Object{deleted(live(widget, "one"), "example.com/hold")}, []Cause{Finalizer}, "example.com/hold"},
		"a finalizer and a dependent": {
			[]*kube.Object{deleted(live(widget, "one"), "example.com/hold", foreground), live(kube.Pod, "leaf", "one")},
			[]Cause{Finalizer, OtherObjects}, "Pod/leaf",
		},
		"a pod that has time":  {[]*kube.Object{stoppingPod("well", time.Hour)}, []Cause{GracePeriod}, "1h"},
		"a pod that is late":   {[]*kube.Object{stoppingPod("well", time.Second)}, []Cause{Kubelet}, "kubelet"},
		"a pod on a dead node": {[]*kube.Object{stoppingPod("dead", time.Hour, "example.com/hold")}, []Cause{Finalizer, NodeUnreachable}, "NotReady"},
		"orphaning":            {[]*kube.Object{deleted(live(widget, "one"), metav1.FinalizerOrphanDependents)}, []Cause{Orphaning}, "collector"},
		"a mounted claim": {
			[]*kube.Object{deleted(live(kube.Claim, "data"), claimProtection), mounting("data", live(kube.Pod, "db"))}, []Cause{Mounted}, "Pod/db",
		},
		"a claim whose pod is stopping": {
			[]*kube.Object{deleted(live(kube.Claim, "data"), claimProtection), mounting("data", stoppingPod("well", time.Hour))},
			[]Cause{OtherObjects}, "Pod/web",
		},
		"a claim that nothing mounts": {[]*kube.Object{deleted(live(kube.Claim, "data"), claimProtection)}, []Cause{ControlPlane}, claimProtection},
		"a bound volume":              {[]*kube.Object{deleted(live(kube.Volume, "disk"), kube.VolumeProtection)}, []Cause{Bound}, "claim"},
		"nothing visible":             {[]*kube.Object{deleted(live(widget, "one"))}, []Cause{ControlPlane}, "API server"},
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
		assert.Equal(t, reason.Finalizer, f.outcome("held").Remains.Reason)
		assert.Empty(t, f.outcome("held").Remains.StuckFinalizers)
		assert.Equal(t, &Remains{Reason: reason.Waiting, Detail: "goes after its owner, ConfigMap/held"}, f.outcome("child").Remains)

		f.runFor(plan.FinalizerGrace)
		assert.Equal(t, []string{"example.com/hold"}, f.outcome("held").Remains.StuckFinalizers)
	})
}
