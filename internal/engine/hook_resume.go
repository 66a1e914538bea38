package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// preDeleteHookLasts is how long a pre-delete hook of an earlier run counts while the release has lost nothing. The
// release has gone on running since, so an older backup is not the one that this uninstall should leave.
const preDeleteHookLasts = time.Hour

// loadHooks leaves out the phases whose hooks an earlier run has finished. If that run may have begun to delete,
// only the survey can tell whether the pre-delete hooks are due.
func (e *Engine) loadHooks() {
	e.hooks = map[Phase][]*Hook{}
	if e.Record.Hooks == nil || e.journal == nil {
		return
	}
	if hooks := e.Record.Hooks.DeleteHooks(PostDeleteHooks); e.journal.Phase <= PostDeleteHooks && e.hooksDone(PostDeleteHooks) < len(hooks) {
		e.hooks[PostDeleteHooks] = hooks
	}
	if !e.journal.Phase.DeletesBegun() && e.journal.Helm == HelmNotBegun {
		e.loadPreDeleteHooks()
	}
}

// reconsiderPreDeleteHooks makes them due if the earlier uninstall has deleted nothing after all.
func (e *Engine) reconsiderPreDeleteHooks(ctx context.Context) error {
	if e.Record.Hooks == nil || e.journal == nil || e.hooks[PreDeleteHooks] != nil || len(e.Record.Hooks.DeleteHooks(PreDeleteHooks)) == 0 {
		return nil
	}
	gone, live := e.plan.ManifestCensus()
	switch {
	case e.journal.Phase == DeletingWebhooks, e.journal.Helm == HelmPastHooks:
		if gone > 0 {
			return nil
		}
	case e.journal.Helm == HelmInHooks:
		// Some objects may be missing for other reasons. If all are, the record shows a post-delete run of the same hook.
		if gone > 0 && live == 0 {
			return nil
		}
	default:
		return nil
	}
	e.loadPreDeleteHooks()
	e.updateDueHooks()
	return e.replan(ctx)
}

// loadPreDeleteHooks sets the journal to the hooks that still count as done. They run in order, so none counts after one that does not.
func (e *Engine) loadPreDeleteHooks() {
	hooks, done := e.Record.Hooks.DeleteHooks(PreDeleteHooks), 0
	for position, hook := range hooks {
		journaled := e.journal.Phase == PreDeleteHooks &&
			(position < e.journal.HooksDone || (position == e.journal.HooksDone && hook.LastRun.State == HookRunning))
		hook.LastRun.ByUninstall = hook.LastRun.ByUninstall || journaled || e.journal.Phase.DeletesBegun()
	}
	for position, hook := range hooks {
		if run := hook.LastRun; run.ByUninstall && run.State == HookSucceeded && e.stillCounts(PreDeleteHooks, run.Ended) {
			done = position + 1
		} else if hook.runs() { // any other may have been used as it was, which leaves no run in the record
			break
		}
	}
	if done == len(hooks) {
		return
	}
	e.hooks[PreDeleteHooks] = hooks
	if done > 0 || e.journal.Phase >= PreDeleteHooks {
		e.journal.Phase, e.journal.HooksDone = PreDeleteHooks, done
	}
}

func (e *Engine) stillCounts(phase Phase, ended time.Time) bool {
	return phase != PreDeleteHooks || e.client.Now().Sub(ended) < preDeleteHookLasts
}

func (h *Hook) runs() bool {
	return slices.ContainsFunc(h.Objects, func(object *unstructured.Unstructured) bool {
		return kube.Runs(kube.KindOf(object.GetAPIVersion(), object.GetKind()))
	})
}

// startedEarlier reports whether an earlier uninstall created the object for the hook in hand, and did not see it end.
func (e *Engine) startedEarlier(o *kube.Object) bool {
	run := e.hookRun
	last := run.hook().LastRun
	// The record has one run for a hook of both events, and only the journal can tell which that was.
	ambiguous := e.phase == PostDeleteHooks && slices.Contains(e.Record.Hooks.DeleteHooks(PreDeleteHooks), run.hook())
	ours := (last.ByUninstall && !ambiguous) || (e.phase == PostDeleteHooks && run.position == run.resumeAt)
	return ours && last.State == HookRunning && !o.Created.Before(last.Started.Add(-kube.ClockSlack))
}

// generatedEarlier returns the object that an earlier uninstall created for the hook in hand, which has a generateName.
func (e *Engine) generatedEarlier(ref kube.Ref) *kube.Object {
	for _, v := range e.plan.Verdicts {
		_, byThisRun := e.view.CreatedHooks[v.UID]
		if v.Scope() == ref.Scope() && v.GenerateName == e.hookRun.manifest().GetGenerateName() && v.Proof.Is(facts.Hook) && !v.Proof.Is(facts.ByDeletePolicy) && !byThisRun &&
			e.view.Object(v.UID) != nil && e.startedEarlier(v.Object) {
			return v.Object
		}
	}
	return nil
}

// takeOver deals with a Job or Pod of the hook in hand that is there already. One that still runs is never replaced:
// it stands for the hook if an uninstall started it, and otherwise has to end first. One that succeeded unobserved
// counts as the hook's run. If takeOver neither waits nor passes the object, the hook has to start anew.
func (e *Engine) takeOver(ctx context.Context, live *kube.Object) (time.Duration, error) {
	run := e.hookRun
	progress, err := e.client.Progress(ctx, live.Ref)
	switch ours := e.startedEarlier(live); {
	case err != nil:
		return 0, err
	case progress.Running && ours:
		return 0, e.noteCreated(ctx, live)
	case progress.Running:
		return e.awaitEarlier(live.Ref, live.Ref), nil
	case ours && !progress.Succeeded.IsZero() && e.stillCounts(e.phase, progress.Succeeded) && !run.repeatedAHook():
		run.passed[run.manifest()] = nil
		if len(run.hook().Objects) == 1 {
			run.hook().LastRun.State, run.hook().LastRun.Ended = HookSucceeded, progress.Succeeded
		}
	}
	return 0, nil
}

// repeatedAHook reports whether this run has had a Job or Pod run for an earlier hook, which the later ones must follow.
func (r *hookRun) repeatedAHook() bool {
	return slices.ContainsFunc(r.hooks[:r.position], func(hook *Hook) bool {
		return hook.runs() && slices.ContainsFunc(hook.Objects, func(object *unstructured.Unstructured) bool { return r.passed[object] != nil })
	})
}

// awaitEarlierPods holds a Job back while a pod of an earlier Job of that name has not ended. Two backups must not run at once.
func (e *Engine) awaitEarlierPods(ctx context.Context, job kube.Ref) (time.Duration, error) {
	if job.Kind != kube.Job || job.Name == "" {
		return 0, nil
	}
	pods, err := e.client.UnendedPods(ctx, job)
	if err != nil || len(pods) == 0 {
		return 0, err
	}
	if err := e.Look(ctx, sets.New(kube.Scope{Kind: kube.Pod, Namespace: job.Namespace})); err != nil {
		return 0, err
	}
	if err := e.sendWaves(ctx, func() []plan.Step { return e.sendable(e.plan.DeleteHooks(slices.Collect(maps.Keys(pods))...)) }); err != nil {
		return 0, err
	}
	return e.awaitEarlier(job, slices.MinFunc(slices.Collect(maps.Values(pods)), kube.Ref.Compare)), nil
}

func (e *Engine) awaitEarlier(hook, earlier kube.Ref) time.Duration {
	e.hookRun.earlier = earlier
	e.notify(Waiting, "waiting for "+earlier.String()+" to end, which is from an earlier run of "+describeHook(e.phase, hook))
	return e.pace.next(2)
}
