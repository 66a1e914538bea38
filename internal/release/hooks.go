package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"helm.sh/helm/v3/pkg/action"
	helm "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	helmdriver "helm.sh/helm/v3/pkg/storage/driver"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// HookHost is what running hooks asks of the uninstall around them.
type HookHost interface {
	// HookStarts and HookSkipped are for the user to read.
	HookStarts(phase Phase, ref plan.Ref)
	HookSkipped(phase Phase, ref plan.Ref)
	// HookLog takes the pod logs that a hook's helm.sh/hook-output-log-policy asks for.
	HookLog() io.Writer
	// HookCreated is told of each object that a hook has made.
	HookCreated(ctx context.Context, ref plan.Ref)
	// RemoveHook carries out a helm.sh/hook-delete-policy, and returns when the object is gone.
	RemoveHook(ctx context.Context, ref plan.Ref) error
}

// HookError is the failure of a hook itself, as against an interruption.
type HookError struct {
	Phase Phase
	Ref   plan.Ref
	Err   error
}

func (e *HookError) Error() string {
	return fmt.Sprintf("%s hook %s failed: %v", e.Phase, e.Ref, e.Err)
}
func (e *HookError) Unwrap() error { return e.Err }

// hooks returns the latest revision's hooks for a phase, in the order in which Helm runs them.
func (h *History) hooks(phase Phase) []*helm.Hook {
	hooks := slices.DeleteFunc(slices.Clone(h.latest().body.Hooks), func(hook *helm.Hook) bool {
		return !slices.Contains(hook.Events, helm.HookEvent(phase))
	})
	slices.SortStableFunc(hooks, func(a, b *helm.Hook) int {
		return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(a.Name, b.Name))
	})
	return hooks
}

// HooksDue reports whether the phase has hooks that have yet to finish.
func (h *History) HooksDue(phase Phase) bool {
	order := []Phase{NotBegun, PreDelete, Deleting, PostDelete, Converging}
	done := 0
	if h.Journal.Phase == phase {
		done = h.Journal.HooksDone
	}
	return !h.purged && slices.Index(order, h.Journal.Phase) <= slices.Index(order, phase) && done < len(h.hooks(phase))
}

func (h *History) hooksAhead() bool {
	return h.Journal.Phase != NotBegun && (h.HooksDue(PreDelete) || h.HooksDue(PostDelete))
}

// RunHooks runs those of the phase's hooks that have not finished. Helm keeps hook execution to
// itself, so it is given a release in memory that has these hooks and nothing else to uninstall.
func (h *History) RunHooks(ctx context.Context, phase Phase, host HookHost) error {
	resumed := h.Journal.Phase == phase
	if err := h.Enter(ctx, phase); err != nil || h.purged {
		return err
	}
	queue, err := h.queue(ctx, phase, resumed, host)
	if err != nil || len(queue) == 0 {
		return err
	}
	hollow := &helm.Release{Name: h.Name, Namespace: h.Namespace, Version: 1, Info: &helm.Info{Status: helm.StatusDeployed}}
	for _, q := range queue {
		hollow.Hooks = append(hollow.Hooks, q.copy)
	}
	client := newHookClient(ctx, h, phase, queue, host)
	configuration := &action.Configuration{
		KubeClient: client, Releases: storage.Init(helmdriver.NewMemory()), Log: discardLog,
		HookOutputFunc: func(_, _, _ string) io.Writer { return host.HookLog() },
	}
	if err := configuration.Releases.Create(hollow); err != nil {
		return err
	}
	_, err = action.NewUninstall(configuration).Run(h.Name)
	switch {
	case err == nil, h.purged:
		h.Journal.HooksDone = len(h.hooks(phase))
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%s hook %s did not finish: %w", phase, client.current().ref, ctx.Err())
	case client.fault != nil:
		return client.fault
	}
	failure := &HookError{Phase: phase, Ref: client.current().ref, Err: cmp.Or(client.failure, err)}
	if phase == PreDelete {
		return errors.Join(failure, h.Enter(ctx, NotBegun))
	}
	return errors.Join(failure, h.save(ctx))
}

// queuedHook is a hook that Helm is about to run.
type queuedHook struct {
	stored   *helm.Hook
	copy     *helm.Hook
	ref      plan.Ref
	position int // among all the phase's hooks
}

func (h *History) queue(ctx context.Context, phase Phase, resumed bool, host HookHost) ([]queuedHook, error) {
	var queue []queuedHook
	for position, hook := range h.hooks(phase) {
		q, served, err := h.prepare(hook, phase)
		if err != nil {
			return nil, err
		}
		if !served {
			host.HookSkipped(phase, q.ref)
			continue
		}
		q.position = position
		if resumed && position <= h.Journal.HooksDone {
			finished, err := h.finished(ctx, q)
			if err != nil {
				return nil, err
			}
			if finished {
				h.Journal.HooksDone = max(h.Journal.HooksDone, position+1)
				continue
			}
		}
		queue = append(queue, q)
	}
	return queue, nil
}

// finished reports whether a resumed run may skip a hook. A Job may have succeeded unobserved. A
// hook that does not run, such as a ServiceAccount, counts only while it is there for the later ones.
func (h *History) finished(ctx context.Context, q queuedHook) (bool, error) {
	counted := q.position < h.Journal.HooksDone
	switch {
	case cluster.Runs(q.ref.Kind) && !counted && q.stored.LastRun.Phase == helm.HookPhaseRunning:
		return h.store.client.Succeeded(ctx, q.ref)
	case cluster.Runs(q.ref.Kind) || !counted:
		return counted, nil
	}
	live, err := h.store.client.Get(ctx, q.ref, cluster.Metadata)
	return live != nil, err
}

// prepare copies a hook for one event, under an apiVersion that the cluster serves.
func (h *History) prepare(hook *helm.Hook, phase Phase) (q queuedHook, served bool, err error) {
	q = queuedHook{stored: hook, copy: new(*hook)}
	q.copy.Events = []helm.HookEvent{helm.HookEvent(phase)}
	if hook.LastRun.Phase != "" {
		// What an earlier run left must give way, whatever the policy, or no retry could create the hook.
		q.copy.DeletePolicies = append(slices.Clone(hook.DeletePolicies), helm.HookBeforeHookCreation)
	}
	var u unstructured.Unstructured
	if yaml.Unmarshal([]byte(hook.Manifest), &u.Object) != nil {
		return q, false, fmt.Errorf("hook %s: %w", hook.Path, errNotYAML)
	}
	q.ref = plan.Ref{Kind: plan.KindOf(u.GetAPIVersion(), u.GetKind()), Name: u.GetName()}
	if u.IsList() {
		return q, true, nil
	}
	if h.store.client.Types()[q.ref.Kind].Namespaced {
		q.ref.Namespace = cmp.Or(u.GetNamespace(), h.Namespace)
	}
	apiVersion, served := h.store.client.ServedAs(u.GetAPIVersion(), u.GetKind())
	if !served {
		return q, h.mayBeServed(q.ref.Kind, phase), nil
	}
	if apiVersion != u.GetAPIVersion() {
		u.SetAPIVersion(apiVersion)
		manifest, err := yaml.Marshal(u.Object)
		q.copy.Manifest = string(manifest)
		return q, true, err
	}
	return q, true, nil
}

// mayBeServed leaves the last word to Helm when discovery failed, or an earlier hook may bring the CRD.
func (h *History) mayBeServed(kind plan.Kind, phase Phase) bool {
	return h.store.client.UndiscoveredGroups().Has(kind.Group) ||
		slices.ContainsFunc(h.hooks(phase), func(hook *helm.Hook) bool { return hook.Kind == plan.CRD.Kind })
}
