package lab

import (
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// What a pod's spec can ask of the Kubelet.
const (
	// FailingImage makes a pod fail.
	FailingImage = "fail"
	// HangingImage makes a Job's pod run for ever.
	HangingImage = "hang"
	// SlowNode is a Ready node on which a deleted pod takes SlowShutdown to go.
	SlowNode     = "slow"
	SlowShutdown = 3 * time.Second
	// DeadNode is a NotReady node on which pods never start, and once deleted never go.
	DeadNode = "dead"
)

// Kubelet stands in for the kubelet, and runs nothing. A pod that restarts Always becomes Running and Ready, and any
// other succeeds. Pods get no address, so nothing is ever dialled. One that names no node goes at once when deleted.
type Kubelet struct {
	client kubernetes.Interface
	pods   cache.Store
	queue  workqueue.TypedRateLimitingInterface[string]
	stop   func()

	mu       sync.Mutex
	stopping map[types.UID]time.Time
	stopped  map[types.UID]bool
}

// StartKubelet registers SlowNode and DeadNode, and tends pods in every namespace until Stop.
func (c *Cluster) StartKubelet(ctx context.Context) (*Kubelet, error) {
	for name, ready := range map[string]corev1.ConditionStatus{SlowNode: corev1.ConditionTrue, DeadNode: corev1.ConditionUnknown} {
		if err := c.registerNode(ctx, name, ready); err != nil {
			return nil, fmt.Errorf("registering node %s: %w", name, err)
		}
	}
	k := &Kubelet{
		client:   c.Client,
		queue:    workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]()),
		stopping: map[types.UID]time.Time{},
		stopped:  map[types.UID]bool{},
	}
	enqueue := func(pod any) {
		if key, err := cache.MetaNamespaceKeyFunc(pod); err == nil {
			k.queue.Add(key)
		}
	}
	var informer cache.Controller
	k.pods, informer = cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: listThenWatch{cache.NewListWatchFromClient(c.Client.CoreV1().RESTClient(), "pods", "", fields.Everything())},
		ObjectType:    &corev1.Pod{},
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, pod any) { enqueue(pod) }},
	})

	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { informer.RunWithContext(ctx) })
	for range 4 {
		running.Go(func() { k.work(ctx) })
	}
	k.stop = func() {
		cancel()
		k.queue.ShutDown()
		running.Wait()
	}
	return k, nil
}

// Stop leaves every pod as it is.
func (k *Kubelet) Stop() { k.stop() }

// ShutDownCleanly reports whether that pod on SlowNode was given its time to stop, rather than force-deleted.
func (k *Kubelet) ShutDownCleanly(pod types.UID) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.stopped[pod]
}

// listThenWatch turns off streamed lists, for whose end an old API server lets the client wait for ever.
type listThenWatch struct{ *cache.ListWatch }

func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }

func (c *Cluster) registerNode(ctx context.Context, name string, ready corev1.ConditionStatus) error {
	nodes := c.Client.CoreV1().Nodes()
	_, err := nodes.Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}}},
	}, metav1.CreateOptions{})
	if err != nil || ready != corev1.ConditionTrue {
		return err
	}
	// Admission taints every new node as not ready, which would keep DaemonSets off it.
	_, err = nodes.Patch(ctx, name, types.MergePatchType, []byte(`{"spec":{"taints":null}}`), metav1.PatchOptions{})
	return err
}

func (k *Kubelet) work(ctx context.Context) {
	for {
		key, shutDown := k.queue.Get()
		if shutDown {
			return
		}
		if err := k.tend(ctx, key); err != nil && !apierrors.IsNotFound(err) {
			k.queue.AddRateLimited(key)
		} else {
			k.queue.Forget(key)
		}
		k.queue.Done(key)
	}
}

func (k *Kubelet) tend(ctx context.Context, key string) error {
	item, found, err := k.pods.GetByKey(key)
	if !found {
		return err
	}
	pod := item.(*corev1.Pod)
	switch node := pod.Spec.NodeName; {
	case node == SlowNode && pod.DeletionTimestamp != nil:
		return k.shutDown(ctx, key, pod)
	case (node == "" || node == SlowNode) && pod.DeletionTimestamp == nil && pod.Status.Phase == corev1.PodPending:
		return k.run(ctx, pod.DeepCopy())
	}
	return nil
}

func (k *Kubelet) run(ctx context.Context, pod *corev1.Pod) error {
	switch image := pod.Spec.Containers[0].Image; {
	case image == FailingImage:
		pod.Status.Phase = corev1.PodFailed
	case image == HangingImage || pod.Spec.RestartPolicy == corev1.RestartPolicyAlways:
		pod.Status.Phase = corev1.PodRunning
		pod.Status.Conditions = []corev1.PodCondition{
			{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()},
		}
	default:
		pod.Status.Phase = corev1.PodSucceeded
	}
	_, err := k.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

func (k *Kubelet) shutDown(ctx context.Context, key string, pod *corev1.Pod) error {
	k.mu.Lock()
	defer k.mu.Unlock() // held over the delete, so that whoever sees the pod gone also sees it in stopped
	if _, begun := k.stopping[pod.UID]; !begun {
		k.stopping[pod.UID] = time.Now()
	}
	if left := SlowShutdown - time.Since(k.stopping[pod.UID]); left > 0 {
		k.queue.AddAfter(key, left)
		return nil
	}
	err := k.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      metav1.NewUIDPreconditions(string(pod.UID)),
	})
	if err == nil {
		k.stopped[pod.UID] = true
	}
	return err
}
