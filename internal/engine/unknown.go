package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

const (
	// unreadableKindWait is how long a custom kind may fail to list before the run carries on with what does not need it.
	unreadableKindWait = 5 * time.Second
	// requestsToRediscover is about what it costs to find out whether a kind is served again.
	requestsToRediscover = 4
)

// failingCustomKinds returns the needed listings of custom kinds that could not be read, and that may yet be.
func (e *Engine) failingCustomKinds() sets.Set[kube.Scope] {
	if len(e.view.Failures)+len(e.view.Unserved) == 0 {
		return nil
	}
	failing := e.unread()
	maps.DeleteFunc(failing, func(scope kube.Scope, _ sets.Empty) bool {
		err := e.view.WhyUnread(scope)
		return !kube.Custom(scope.Kind) || err == nil || cluster.Forbidden(err)
	})
	return failing
}

// lookWithFailing is Look that also tries the failing kinds again. Only discovery can show that one is back.
func (e *Engine) lookWithFailing(ctx context.Context, scopes sets.Set[kube.Scope]) error {
	if e.failingCustomKinds().Len() == 0 {
		return e.Look(ctx, scopes)
	}
	if err := e.view.Refresh(ctx); err != nil {
		return err
	}
	e.correctScopes()
	named, _ := e.needs()
	return e.Look(ctx, e.listable(scopes.Union(e.failingCustomKinds()).Union(named.Difference(e.view.Read))))
}

// heldByForbiddenKind reports whether something is held back, and only for objects that RBAC hides.
func (e *Engine) heldByForbiddenKind(stage plan.Stage) bool {
	held := slices.DeleteFunc(e.plan.Pending(stage), func(v *plan.Verdict) bool { return v.Wait == nil })
	return len(held) > 0 && !slices.ContainsFunc(held, func(v *plan.Verdict) bool {
		return !cluster.Forbidden(e.view.WhyUnread(v.Wait.For.Scope()))
	})
}

// correctScopes moves the release's objects to cluster scope, once their kind has turned out to have no namespace.
func (o *Observer) correctScopes() {
	if o.task.Release == nil || !slices.ContainsFunc(o.reach.named.UnsortedList(), o.view.Misplaced) {
		return
	}
	o.task.Release = o.task.Release.Rescoped(o.view.Misplaced)
	named := inventory.Rescope(o.view.Misplaced, o.reach.named)
	clear(o.reach.named) // the view shares this set
	maps.Copy(o.reach.named, named)
	if o.reach.clusterScope { // a cluster-scoped custom resource can own objects in any namespace
		o.reach = o.reach.AndEverywhere()
	}
}
