package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// hookRun is how far the hooks of one phase have come. As under Helm, they run one at a time. Each
// has its objects created, and its Jobs and Pods awaited. The delete policies apply when all have
// succeeded, or one has failed.
type hookRun struct {
	hooks    []*Hook
	position int // of the hook in hand
	item     int // of its object that is to be created next
	resumeAt int // the position at which an earlier run stopped, or -1

	passed  map[*unstructured.Unstructured]*kube.Object // the objects dealt with, and what was created for each, if anything
	running []completion
	// unconfirmed is true after a create whose reply was lost.
	unconfirmed bool
	earlier     kube.Ref // a Job or Pod of an earlier run, which the object in hand is waiting for
	failure     *HookError
}

// completion is a Job or Pod that is being watched.
type completion struct {
	*kube.Object
	ended chan error
}

func (r *hookRun) hook() *Hook                          { return r.hooks[r.position] }
func (r *hookRun) manifest() *unstructured.Unstructured { return r.hook().Objects[r.item] }

func (r *hookRun) ended() bool { return r.position == len(r.hooks) || r.failure != nil }

func (r *hookRun) started(object *unstructured.Unstructured) bool {
	if r == nil {
		return false
	}
	_, passed := r.passed[object]
	return passed
}

// completionPoll is how often a step looks at the watch of a hook. It costs no request.
const completionPoll = 10 * time.Millisecond

// enterHooks enters a phase of hooks or, if it has none to run, the phase after it.
func (e *Engine) enterHooks(ctx context.Context, phase Phase) error {
	if len(e.hooks[phase]) == 0 {
		return e.enter(ctx, phase+1)
	}
	run := &hookRun{hooks: e.hooks[phase], resumeAt: -1, passed: map[*unstructured.Unstructured]*kube.Object{}}
	if e.journal.Phase == phase {
		run.resumeAt = e.journal.HooksDone
	}
	e.hookRun = run
	return e.enter(ctx, phase)
}

func (e *Engine) runHooks(ctx context.Context) (time.Duration, error) {
	run := e.hookRun
	for run.failure == nil && run.position < len(e.hooks[e.phase]) { // which shrinks if another uninstall finishes first
		wait, err := e.advanceHook(ctx)
		if failure, ok := errors.AsType[*HookError](err); ok && !failure.Unfinished && ctx.Err() == nil {
			run.failure = failure
			run.hook().LastRun.State, run.hook().LastRun.Ended = HookFailed, e.client.Now()
		} else if wait > 0 || err != nil {
			return wait, err
		}
	}
	if err := e.applyDeletePolicies(ctx); err != nil {
		return 0, err
	}
	if run.failure != nil {
		journal := *e.journal
		if e.phase == PreDeleteHooks { // the release has lost nothing, so it is as if no uninstall had begun
			journal.Phase, journal.HooksDone = 0, 0
		}
		return 0, cmp.Or(e.save(ctx, journal), error(run.failure))
	}
	delete(e.hooks, e.phase)
	e.updateDueHooks()
	if err := e.resurvey(ctx); err != nil { // a hook can change anything
		return 0, err
	}
	return 0, e.enter(ctx, e.phase+1)
}

// advanceHook returns zero and no error when the hook in hand has succeeded.
func (e *Engine) advanceHook(ctx context.Context) (time.Duration, error) {
	run := e.hookRun
	for ; run.item < len(run.hook().Objects); run.item++ {
		if wait, err := e.startHookObject(ctx); wait > 0 || err != nil || len(e.hooks) == 0 {
			return wait, err
		}
		e.updateDueHooks()
	}
	for ; len(run.running) > 0; run.running = run.running[1:] {
		select {
		case err := <-run.running[0].ended:
			if err != nil {
				return 0, &HookError{Phase: e.phase, Ref: run.running[0].Ref, Err: err, Unfinished: ctx.Err() != nil}
			}
		default:
			e.notify(Waiting, "waiting for "+describeHook(e.phase, run.running[0].Ref))
			return completionPoll, nil
		}
	}
	if err := e.noteHookSucceeded(ctx); err != nil {
		return 0, err
	}
	run.position, run.item = run.position+1, 0
	return 0, nil
}

// noteHookSucceeded stores that a Job or Pod has run, because its delete policy may soon remove the only other sign of that.
func (e *Engine) noteHookSucceeded(ctx context.Context) error {
	run, journal := e.hookRun, *e.journal
	journal.HooksDone = max(journal.HooksDone, run.position+1)
	if run.hook().LastRun.State == HookRunning {
		run.hook().LastRun.State, run.hook().LastRun.Ended = HookSucceeded, e.client.Now()
	}
	if run.hook().runs() && run.position >= run.resumeAt {
		return e.save(ctx, journal)
	}
	*e.journal = journal
	return nil
}

// startHookObject returns zero and no error when the object in hand counts as created.
func (e *Engine) startHookObject(ctx context.Context) (time.Duration, error) {
	run := e.hookRun
	if run.started(run.manifest()) {
		return 0, nil
	}
	ref, served, err := e.placeHookObject(ctx)
	if err != nil {
		return 0, err
	}
	if !served {
		e.notify(Warning, "The "+describeHook(e.phase, ref)+" was skipped: the cluster no longer serves its kind.")
		run.passed[run.manifest()] = nil
		return 0, nil
	}
	var live *kube.Object
	if ref.Name != "" {
		if live, err = e.reread(ctx, ref); err != nil {
			return 0, fmt.Errorf("reading hook %s: %w", ref, err)
		}
	}
	if live != nil && run.unconfirmed {
		return 0, e.noteCreated(ctx, live)
	}
	// Of what an interrupted run has finished, an object that does not run, such as a ServiceAccount, counts only while it is there.
	if run.position < run.resumeAt && (kube.Runs(ref.Kind) || live != nil) {
		run.passed[run.manifest()] = nil
		return 0, nil
	}

	run.earlier = kube.Ref{}
	start, steps := e.plan.StartHook(ref, run.manifest())
	if ref.Name == "" {
		live = e.generatedEarlier(ref)
	}
	if live != nil && kube.Runs(ref.Kind) && !live.Deleting() && start != plan.HookRefused {
		if wait, err := e.takeOver(ctx, live); wait > 0 || err != nil || run.started(run.manifest()) {
			return wait, err
		}
	}
	switch start {
	case plan.HookCreated:
		if wait, err := e.awaitEarlierPods(ctx, ref); wait > 0 || err != nil {
			return wait, err
		}
		return e.createHookObject(ctx, steps[0])
	case plan.HookReplaces:
		return e.makeWay(ctx, live)
	case plan.HookUsesExisting:
		e.notify(Doing, fmt.Sprintf("%s: %s exists, and is left as it is", e.task.Release.Name, describeHook(e.phase, ref)))
		run.passed[run.manifest()] = nil
		return 0, nil
	}
	return 0, &HookError{Phase: e.phase, Ref: ref, Err: errors.New("the object that has its name " + e.plan.HookConflict(ref).Detail)}
}

// placeHookObject discovers again if the kind is not served, because an earlier hook may have brought its CRD.
func (e *Engine) placeHookObject(ctx context.Context) (ref kube.Ref, served bool, err error) {
	if ref, served = e.refOf(e.hookRun.manifest()); served {
		return ref, true, nil
	}
	if err := e.view.Refresh(ctx); err != nil {
		return ref, false, err
	}
	e.updateDueHooks()
	if ref, served = e.refOf(e.hookRun.manifest()); !served && !e.view.Complete(ref.Scope()) {
		return ref, false, &HookError{Phase: e.phase, Ref: ref, Err: errors.New("its kind is defined, but is not served now")}
	}
	return ref, served, nil
}

// makeWay deletes the object that has the hook's name, and says when to see whether it has gone.
func (e *Engine) makeWay(ctx context.Context, old *kube.Object) (time.Duration, error) {
	clear(e.tries)
	if err := e.sendWaves(ctx, func() []plan.Step {
		if start, steps := e.plan.StartHook(old.Ref, e.hookRun.manifest()); start == plan.HookReplaces {
			return e.sendable(steps)
		}
		return nil
	}); err != nil {
		return 0, err
	}
	if entry := e.ledger.entries[old.UID]; entry != nil && entry.refusal != nil {
		return 0, &HookError{Phase: e.phase, Ref: old.Ref, Err: fmt.Errorf("its earlier object cannot be deleted: %w", entry.refusal)}
	}
	e.notify(Waiting, "waiting for the earlier object of "+describeHook(e.phase, old.Ref)+" to go")
	return e.pace.next(1), nil
}

// createHookObject journals the hook first: once the object exists, the record is its only proof.
func (e *Engine) createHookObject(ctx context.Context, step plan.Step) (time.Duration, error) {
	run := e.hookRun
	shown := step.Object().Ref
	shown.Name = cmp.Or(shown.Name, run.manifest().GetGenerateName())
	if run.item == 0 || run.hook().LastRun.State != HookRunning {
		run.hook().LastRun = HookRun{State: HookRunning, Started: e.client.Now()}
	}
	if err := e.save(ctx, *e.journal); err != nil || len(e.hooks) == 0 {
		return 0, err
	}
	e.notify(Doing, e.task.Release.Name+": running "+describeHook(e.phase, shown))
	switch result := e.write(ctx, step); {
	case result.err == nil:
		return 0, e.noteCreated(ctx, result.object)
	case apierrors.IsAlreadyExists(result.err):
		return e.pace.next(1), nil
	case cluster.Unreachable(result.err) && step.Object().Name != "":
		run.unconfirmed = true
		return 0, result.err
	case cluster.Refused(result.err):
		return 0, &HookError{Phase: e.phase, Ref: shown, Err: cluster.WithoutContent(result.err, run.manifest())}
	default: // it may be running, so the journal must go on saying so
		return 0, &HookError{Phase: e.phase, Ref: shown, Err: cluster.WithoutContent(result.err, run.manifest()), Unfinished: true}
	}
}

// noteCreated plans at once, because a TTL may remove the object before the next look.
func (e *Engine) noteCreated(ctx context.Context, created *kube.Object) error {
	run := e.hookRun
	created = cmp.Or(e.view.Put(created), created)
	e.view.CreatedHooks[created.UID], run.passed[run.manifest()], run.unconfirmed = facts.CreatedHook{}, created, false
	if kube.Runs(created.Kind) {
		ended := make(chan error, 1)
		go func() { ended <- e.client.AwaitSuccess(ctx, created.Ref) }()
		run.running = append(run.running, completion{created, ended})
	}
	e.updateDueHooks()
	return e.replan(ctx)
}

// applyDeletePolicies shows the logs that the hooks ask for, and deletes what this run has created for
// those that have ended. It does not wait for that to go: a later phase does.
func (e *Engine) applyDeletePolicies(ctx context.Context) error {
	run := e.hookRun
	var expired []types.UID
	for position, hook := range run.hooks {
		deletes, logs := hook.Policy.OnSuccess, hook.LogOnSuccess && run.failure == nil
		if run.failure != nil && position == run.position {
			deletes, logs = hook.Policy.OnFailure, hook.LogOnFailure
		}
		for _, object := range hook.Objects {
			created := run.passed[object]
			if created != nil && logs && kube.Runs(created.Kind) {
				e.showLog(ctx, created)
			}
			if created != nil && deletes {
				e.view.CreatedHooks[created.UID], expired = facts.CreatedHook{Expired: true}, append(expired, created.UID)
			}
		}
	}
	if len(expired) == 0 {
		return nil
	}
	// The look finds the hooks' pods, so that the report has them, and the Jobs as they are now.
	if err := e.Look(ctx, e.involved()); err != nil {
		return err
	}
	return e.sendWaves(ctx, func() []plan.Step { return e.sendable(e.plan.DeleteHooks(expired...)) })
}

func (e *Engine) showLog(ctx context.Context, hook *kube.Object) {
	if err := e.client.CopyLogs(ctx, hook, cmp.Or(e.HookLog, io.Discard)); err != nil {
		e.notify(Warning, fmt.Sprintf("The log of the %s could not be read: %v", describeHook(e.phase, hook.Ref), err))
	}
}

// UnfinishedHook explains, for a run that was stopped for this cause, the hook that it was waiting for. It returns nil if there is none.
// As under Helm, such a hook has its log shown like one that has failed.
func (e *Engine) UnfinishedHook(ctx context.Context, cause error) error {
	run := e.hookRun
	if (e.phase != PreDeleteHooks && e.phase != PostDeleteHooks) || run.ended() {
		return nil
	}
	failure := &HookError{Phase: e.phase, Unfinished: true, Err: cause}
	if len(run.running) > 0 {
		failure.Ref = run.running[0].Ref
		if why := e.client.WhyNotRunning(ctx, run.running[0].Object); why != "" {
			failure.Err = fmt.Errorf("%w, and it could not start: %s", cause, why)
		}
		if run.hook().LogOnFailure {
			e.showLog(ctx, run.running[0].Object)
		}
		return failure
	}
	if run.item == len(run.hook().Objects) {
		return nil
	}
	failure.Ref, _ = e.refOf(run.manifest())
	if run.earlier.Name != "" {
		failure.Err = fmt.Errorf("%w, and %s of an earlier run had not ended", cause, run.earlier)
	} else if old, _ := e.view.Get(ctx, failure.Ref); old != nil && old.Deleting() {
		if obstacles, _ := e.Account(ctx, func(*kube.Object) bool { return false }).Obstacles(ctx, old); len(obstacles) > 0 {
			failure.Err = fmt.Errorf("%w, and its earlier object had not gone: %s", cause, obstacles[0].Detail)
		}
	}
	return failure
}
