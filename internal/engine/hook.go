package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/spec"
)

// Hook is a delete hook.
type Hook struct {
	Objects []*unstructured.Unstructured // one, or the items of a List
	Policy  inventory.DeletePolicy
	// These are its helm.sh/hook-output-log-policy.
	LogOnSuccess, LogOnFailure bool
	// LastRun is the engine's to update, and the Record's to store.
	LastRun HookRun
}

// HookError says why a delete hook has failed, or has not finished.
type HookError struct {
	Phase Phase
	Ref   kube.Ref
	// Unfinished is true if the hook may still succeed.
	Unfinished bool
	Err        error
}

func (e *HookError) Error() string {
	if e.Unfinished {
		return fmt.Sprintf("%s did not finish: %v", describeHook(e.Phase, e.Ref), e.Err)
	}
	return fmt.Sprintf("%s failed: %v", describeHook(e.Phase, e.Ref), e.Err)
}

func (e *HookError) Unwrap() error { return e.Err }

func describeHook(phase Phase, ref kube.Ref) string {
	if phase == PreDeleteHooks {
		return "pre-delete hook " + ref.String()
	}
	return "post-delete hook " + ref.String()
}

var hookPhases = []Phase{PreDeleteHooks, PostDeleteHooks}

func (e *Engine) hooksDone(phase Phase) int {
	if e.journal.Phase == phase {
		return e.journal.HooksDone
	}
	return 0
}

// refOf places a hook's object as Helm does. The name is empty if the object has a generateName instead.
func (e *Engine) refOf(object *unstructured.Unstructured) (ref kube.Ref, served bool) {
	ref = kube.Ref{Kind: kube.KindOf(object.GetAPIVersion(), object.GetKind()), Name: object.GetName()}
	kind, served := e.view.Types[ref.Kind]
	if kind.Namespaced || !served {
		ref.Namespace = cmp.Or(object.GetNamespace(), e.task.Release.Namespace)
	}
	return ref, served
}

// eachDue visits the objects of the hooks that have yet to finish, in order.
func (e *Engine) eachDue(visit func(*Hook, *unstructured.Unstructured)) {
	for _, phase := range hookPhases {
		for position, hook := range e.hooks[phase] {
			for _, object := range hook.Objects {
				if position >= e.hooksDone(phase) && !e.hookRun.started(object) {
					visit(hook, object)
				}
			}
		}
	}
}

// updateDueHooks tells the planner which objects the hooks are going to create.
func (e *Engine) updateDueHooks() {
	due := map[kube.Ref]inventory.DeletePolicy{}
	e.eachDue(func(hook *Hook, object *unstructured.Unstructured) {
		ref, _ := e.refOf(object)
		if _, earlier := due[ref]; !earlier && ref.Name != "" {
			due[ref] = hook.Policy
		}
	})
	e.task.DueHooks, e.task.PostDeleteHooksDue = due, len(e.hooks[PostDeleteHooks]) > 0
}

// ForeseeHooks adds to the plan of a dry run the objects that the delete hooks would create.
func (e *Engine) ForeseeHooks(ctx context.Context) error {
	e.eachDue(func(hook *Hook, object *unstructured.Unstructured) {
		ref, served := e.refOf(object)
		if start, _ := e.plan.StartHook(ref, object); !served || start == plan.HookUsesExisting {
			return
		}
		ref.Name = cmp.Or(ref.Name, object.GetGenerateName())
		foreseen := &kube.Object{
			Ref: ref, APIVersion: object.GetAPIVersion(), UID: kube.PlaceholderUID(ref), GenerateName: object.GetGenerateName(),
			Created: e.view.Now, Labels: object.GetLabels(), Annotations: object.GetAnnotations(), Spec: spec.Read(ref.Kind, object),
		}
		e.pretendCreated = append(e.pretendCreated, foreseen)
		e.view.CreatedHooks[foreseen.UID] = facts.CreatedHook{Expired: hook.Policy.OnSuccess}
	})
	return e.replan(ctx)
}

// HookRun is the latest run of a hook.
type HookRun struct {
	State          HookState
	Started, Ended time.Time
	// ByUninstall is true if it is known to have run as a delete hook, and not for another of its events.
	ByUninstall bool
}

// HookState is how far a hook's run has come. The values are Helm's.
type HookState string

// The states.
const (
	HookRunning   HookState = "Running"
	HookSucceeded HookState = "Succeeded"
	HookFailed    HookState = "Failed"
)
