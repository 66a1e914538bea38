package release

import (
	"cmp"
	"fmt"
	"slices"

	helm "helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
)

var hookEvents = map[engine.Phase]helm.HookEvent{engine.PreDeleteHooks: helm.HookPreDelete, engine.PostDeleteHooks: helm.HookPostDelete}

// deleteHook is a hook as the engine runs it, and as the record stores it.
type deleteHook struct {
	*engine.Hook
	stored *helm.Hook
}

// readDeleteHooks returns the record's delete hooks, in the order in which Helm runs them.
func readDeleteHooks(r *record) ([]deleteHook, error) {
	var hooks []deleteHook
	for _, stored := range r.body.Hooks {
		if !slices.Contains(stored.Events, helm.HookPreDelete) && !slices.Contains(stored.Events, helm.HookPostDelete) {
			continue
		}
		objects, err := Objects(stored.Manifest)
		if err != nil {
			return nil, fmt.Errorf("revision %d (%s) cannot be decoded: hook %s: %w", r.revision, r.ref.Qualified(), stored.Path, errNotYAML)
		}
		has := func(policy helm.HookDeletePolicy) bool { return slices.Contains(stored.DeletePolicies, policy) }
		hooks = append(hooks, deleteHook{stored: stored, Hook: &engine.Hook{
			Objects: objects,
			Policy: inventory.DeletePolicy{
				BeforeCreation: has(helm.HookBeforeHookCreation) || len(stored.DeletePolicies) == 0,
				OnSuccess:      has(helm.HookSucceeded), OnFailure: has(helm.HookFailed),
			},
			LogOnSuccess: slices.Contains(stored.OutputLogPolicies, helm.HookOutputOnSucceeded),
			LogOnFailure: slices.Contains(stored.OutputLogPolicies, helm.HookOutputOnFailed),
			LastRun: engine.HookRun{
				State: engine.HookState(stored.LastRun.Phase), Started: stored.LastRun.StartedAt.Time, Ended: stored.LastRun.CompletedAt.Time,
				ByUninstall: ranForUninstall(r, stored),
			},
		}})
	}
	slices.SortStableFunc(hooks, func(a, b deleteHook) int {
		return cmp.Or(cmp.Compare(a.stored.Weight, b.stored.Weight), cmp.Compare(a.stored.Name, b.stored.Name))
	})
	return hooks, nil
}

// ranForUninstall reports whether the hook's last run was for a delete event. A rollback copies the runs of its
// target, and a hook of several events has one run for them all.
func ranForUninstall(r *record, hook *helm.Hook) bool {
	onlyOnDelete := !slices.ContainsFunc(hook.Events, func(event helm.HookEvent) bool { return event != helm.HookPreDelete && event != helm.HookPostDelete })
	return (onlyOnDelete && !hook.LastRun.StartedAt.Before(r.body.Info.LastDeployed)) || ranSinceUninstallBegan(r, hook)
}

func ranSinceUninstallBegan(r *record, hook *helm.Hook) bool {
	return r.body.Info.Status == helm.StatusUninstalling && !r.body.Info.Deleted.IsZero() && !hook.LastRun.StartedAt.Before(r.body.Info.Deleted)
}

// helmProgress judges a record that has no journal. Helm stores the status uninstalling before its first pre-delete
// hook, and each attempt stamps the record anew, so a hook that failed in an attempt before the last does not count.
func helmProgress(r *record) engine.HelmProgress {
	switch {
	case r.body.Info.Status != helm.StatusUninstalling:
		return engine.HelmNotBegun
	case slices.ContainsFunc(r.body.Hooks, func(hook *helm.Hook) bool {
		return slices.Contains(hook.Events, helm.HookPreDelete) && ranSinceUninstallBegan(r, hook) && hook.LastRun.Phase != helm.HookPhaseSucceeded
	}):
		return engine.HelmInHooks
	}
	return engine.HelmPastHooks
}

// Objects returns a YAML document's one object, or the items of its List.
func Objects(manifest string) ([]*unstructured.Unstructured, error) {
	raw, err := yaml.YAMLToJSON([]byte(manifest))
	if err != nil {
		return nil, err
	}
	decoded, err := runtime.Decode(unstructured.UnstructuredJSONScheme, raw)
	if err != nil {
		return nil, err
	}
	return flatten(decoded)
}

func flatten(decoded runtime.Object) (objects []*unstructured.Unstructured, err error) {
	if one, ok := decoded.(*unstructured.Unstructured); ok && !one.IsList() {
		return []*unstructured.Unstructured{one}, nil
	}
	list, ok := decoded.(runtime.Unstructured)
	if !ok {
		return nil, errNotYAML
	}
	err = list.EachListItem(func(item runtime.Object) error {
		items, err := flatten(item)
		objects = append(objects, items...)
		return err
	})
	return objects, err
}

// storeRun copies the engine's account of the hook's run into the record.
func (h deleteHook) storeRun() {
	run := h.LastRun
	h.stored.LastRun = helm.HookExecution{
		Phase: helm.HookPhase(run.State), StartedAt: helmtime.Time{Time: run.Started}, CompletedAt: helmtime.Time{Time: run.Ended},
	}
}
