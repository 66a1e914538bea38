package release

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"helm.sh/helm/v3/pkg/kube"
	helm "helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/rest"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// hookClient is Helm's Kubernetes client with three changes: it journals each hook, its deletes
// are guarded, and it stops with the context. Helm's interface has no place for one, so it holds it.
type hookClient struct {
	*kube.Client
	ctx     context.Context
	history *History
	phase   Phase
	host    HookHost
	queue   []queuedHook
	passed  int   // how many of the queue have finished
	failure error // why the current hook failed
	fault   error // what went wrong that was not the hook's doing
}

func newHookClient(ctx context.Context, h *History, phase Phase, queue []queuedHook, host HookHost) *hookClient {
	config := rest.CopyConfig(h.store.client.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return boundTransport{ctx, next} })
	client := kube.New(&restGetter{config: config})
	client.Namespace = h.Namespace
	return &hookClient{Client: client, ctx: ctx, history: h, phase: phase, host: host, queue: queue}
}

func (c *hookClient) current() queuedHook { return c.queue[min(c.passed, len(c.queue)-1)] }

func refOf(info *resource.Info) plan.Ref {
	gvk := info.Mapping.GroupVersionKind
	ref := plan.Ref{Kind: plan.KindOf(gvk.GroupVersion().String(), gvk.Kind), Name: info.Name}
	if info.Namespaced() {
		ref.Namespace = info.Namespace
	}
	return ref
}

// Create journals the hook first: once the object exists, the record is its only proof.
func (c *hookClient) Create(resources kube.ResourceList) (*kube.Result, error) {
	hook := c.current()
	c.host.HookStarts(c.phase, hook.ref)
	hook.stored.LastRun = helm.HookExecution{StartedAt: helmtime.Now(), Phase: helm.HookPhaseRunning}
	if c.fault = c.save(); c.fault != nil {
		return nil, c.fault
	}
	result, err := c.Client.Create(resources)
	if err != nil {
		err = cmp.Or(errors.Unwrap(err), err) // out of Helm's list of one
		if !cluster.Refused(err) {
			c.fault = &HookError{Phase: c.phase, Ref: hook.ref, Err: err} // it may be running, so a rerun must look
			return nil, err
		}
		return nil, c.end(err)
	}
	for _, info := range resources {
		c.host.HookCreated(c.ctx, refOf(info))
	}
	return result, nil
}

func (c *hookClient) WatchUntilReady(resources kube.ResourceList, _ time.Duration) error {
	ran := false
	for _, info := range resources {
		if ref := refOf(info); cluster.Runs(ref.Kind) {
			if err := c.history.store.client.AwaitSuccess(c.ctx, ref); err != nil {
				return c.end(err)
			}
			ran = true
		}
	}
	_ = c.end(nil)
	if ran { // Helm may delete it next, and with it the only other sign that it ran
		c.fault = c.save()
	}
	return c.fault
}

var errPurged = errors.New("another uninstall has finished, and has run the hooks")

func (c *hookClient) save() error {
	if err := c.history.save(c.ctx); err != nil || !c.history.purged {
		return err
	}
	return errPurged
}

func (c *hookClient) end(failure error) error {
	hook := c.current()
	hook.stored.LastRun.CompletedAt = helmtime.Now()
	if c.failure = failure; failure != nil {
		hook.stored.LastRun.Phase = helm.HookPhaseFailed
		return failure
	}
	hook.stored.LastRun.Phase = helm.HookPhaseSucceeded
	c.history.Journal.HooksDone = max(c.history.Journal.HooksDone, hook.position+1)
	c.passed++
	return nil
}

func (c *hookClient) Delete(resources kube.ResourceList) (*kube.Result, []error) {
	for _, info := range resources {
		if c.fault == nil {
			c.fault = c.host.RemoveHook(c.ctx, refOf(info))
		}
	}
	if c.fault != nil {
		return nil, []error{c.fault}
	}
	return &kube.Result{Deleted: resources}, nil
}

// WaitForDelete has nothing to do, as Delete has waited.
func (c *hookClient) WaitForDelete(kube.ResourceList, time.Duration) error { return nil }
