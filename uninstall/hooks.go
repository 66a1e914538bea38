package uninstall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/release"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

func (u *uninstaller) hooksDue(phase release.Phase) bool {
	return u.task.Mode == plan.Uninstall && !u.options.NoHooks && u.history.HooksDue(phase)
}

// hookFailure ends a run with an error even if the cause is that the time is up.
type hookFailure struct{ error }

func (f hookFailure) Unwrap() error { return f.error }

// runHooks surveys again afterwards, because a hook can change anything.
func (u *uninstaller) runHooks(ctx context.Context, phase release.Phase) error {
	err := u.history.RunHooks(ctx, phase, hookHost{u})
	switch {
	case err == nil:
		return u.resurvey(ctx)
	case errors.Is(err, release.ErrReinstalled), errors.Is(err, release.ErrTakenOver):
		return err
	case phase == release.PreDelete:
		err = fmt.Errorf("%w; nothing of the release was deleted", err)
	}
	return hookFailure{fmt.Errorf("%w. Run again to retry the hook, or skip it with: %s", err, u.command.With("--no-hooks"))}
}

const foreseenPrefix = "foreseen/"

// foreseeHooks plans, in a dry run, the objects that the delete hooks would create.
func (u *uninstaller) foreseeHooks(ctx context.Context) error {
	for ref := range u.history.Hooks {
		apiVersion, served := u.client.ServedAs(ref.Kind.Group+"/", ref.Kind.Kind)
		if !u.runsAsHook(ref) || !served {
			continue
		}
		u.hookRan(ref)
		if len(u.sortedObjects(func(live plan.Ref) bool { return live == ref })) == 0 {
			u.view.Put(&plan.Object{
				Ref: ref, APIVersion: apiVersion, UID: types.UID(foreseenPrefix + ref.Qualified()),
				Annotations: map[string]string{track.HelmHook: ""},
			})
		}
	}
	err := u.replan(ctx)
	for _, e := range u.ledger.entries {
		if hook := u.history.Hooks[e.Ref]; u.runsAsHook(e.Ref) && hook.Transient && e.Kind != plan.CRD {
			e.Fate, e.Objection = plan.Goes, plan.Objection{Reason: plan.ReasonHook}
		}
	}
	return err
}

func (u *uninstaller) hookRan(ref plan.Ref) {
	if hook, stored := u.history.Hooks[ref]; stored {
		hook.Ran = true
		u.history.Hooks[ref] = hook
	}
}

// hookHost lets Helm's hook run into the uninstall's view and ledger.
type hookHost struct{ *uninstaller }

func (h hookHost) HookStarts(phase release.Phase, ref plan.Ref) {
	h.announce("%s: running %s hook %s", h.history.Name, phase, ref)
	if cluster.Runs(ref.Kind) {
		h.waiting(fmt.Sprintf("waiting for %s hook %s", phase, ref))
	}
}

func (h hookHost) HookSkipped(phase release.Phase, ref plan.Ref) {
	h.report.warn(fmt.Sprintf("The %s hook %s was skipped: the cluster no longer serves its kind.", phase, ref))
}

func (h hookHost) HookLog() io.Writer { return cmp.Or(h.Target.HookLog, io.Discard) }

// HookCreated notes the object now, because its delete policy or TTL may remove it before the next look.
func (h hookHost) HookCreated(ctx context.Context, ref plan.Ref) {
	h.hookRan(ref)
	if o, _ := h.view.Get(ctx, ref); o != nil { // if this read fails, the next look finds what matters
		h.note(o)
	}
}

func (h hookHost) note(o *plan.Object) *entry {
	h.view.Put(o)
	h.view.Traced[o.UID] = plan.Trace{Ref: o.Ref, Reason: plan.ReasonHook}
	return h.ledger.put(&plan.Verdict{Object: o, Fate: plan.Goes, Stage: plan.Hooks, Objection: plan.Objection{Reason: plan.ReasonHook}})
}

func (h hookHost) RemoveHook(ctx context.Context, ref plan.Ref) error {
	var deleted *plan.Object
	for pace := newPace(); ; {
		o, err := h.view.Get(ctx, ref)
		if err != nil {
			return fmt.Errorf("reading hook %s: %w", ref, err)
		}
		if deleted != nil && (o == nil || o.UID != deleted.UID) {
			h.view.Remove(deleted.UID)
		}
		if o == nil {
			return nil
		}
		if deleted != nil && o.Deleting() && (o.Kind != plan.Pod || o.Grace > 0 || len(o.Finalizers) > 0) {
			h.waiting(fmt.Sprintf("waiting for hook %s to go", ref))
		} else if deleted, err = o, h.deleteHook(ctx, o); err != nil {
			return fmt.Errorf("deleting hook %s: %w", ref, err)
		}
		if err := cluster.Sleep(ctx, pace.next(1)); err != nil {
			return err
		}
	}
}

func (h hookHost) deleteHook(ctx context.Context, o *plan.Object) error {
	if err := errors.Join(h.check(ctx), h.others.Refresh(ctx)); err != nil {
		return err
	}
	h.view.Others = h.others.Releases
	if objection, ok := plan.Replaceable(h.task, h.view.World, o); !ok {
		return errors.New("it " + objection.Detail)
	}
	h.note(o).by = ByHelm
	err := h.client.Delete(ctx, o, metav1.DeletePropagationBackground)
	if errors.Is(err, cluster.ErrChanged) || errors.Is(err, cluster.ErrGone) {
		return nil
	}
	return err
}
