package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Outcome is what has become of an object on which the planner had a verdict.
type Outcome struct {
	plan.Verdict
	Owner types.UID // its first owner, as first seen
	Gone  bool
	// By and Why say who removed an object that is gone, and why it took tidy if it did. By is empty if that is not known.
	By  Actor
	Why string
	// Remains is set for an object that should have gone by now.
	Remains *Remains
}

// Remains says why an object is still there, and what would move it.
type Remains struct {
	Reason reason.Reason
	Detail string

	StuckFinalizers []string // have been there for long enough to be removed by force
	NeedsForce      bool     // a pod whose end its node will not confirm
	NeedsOtherUser  bool     // tidy may not or will not delete it, but someone else can
	NeedsCollector  bool     // only the garbage collector can move it
}

// Outcomes returns the outcome for every object, ordered by name.
func (e *Engine) Outcomes() []Outcome {
	var outcomes []Outcome
	for _, entry := range e.ledger.sorted() {
		outcome := Outcome{Verdict: entry.Verdict, Owner: entry.owner, Gone: entry.gone}
		if entry.gone {
			credit := e.ledger.creditFor(entry)
			outcome.By, outcome.Why = credit.by, credit.why
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

// Explain sets Remains on the outcomes that need it. It may read the cluster.
func (e *Engine) Explain(ctx context.Context, outcomes []Outcome) {
	var account *Account
	for i, outcome := range outcomes {
		switch {
		case outcome.Gone, outcome.Fate == plan.Kept:
		case outcome.Fate == plan.Blocked:
			outcomes[i].Remains = &Remains{Reason: outcome.Reason, Detail: outcome.Detail}
		case !e.phase.DeletesBegun():
		case outcome.Deleting() && e.ledger.entries[outcome.UID].refusal == nil:
			if account == nil {
				account = e.Account(ctx, func(o *kube.Object) bool { return e.ledger.entries[o.UID] != nil })
			}
			outcomes[i].Remains = e.stillTerminating(ctx, account, cmp.Or(e.view.Object(outcome.UID), outcome.Object))
		default:
			outcomes[i].Remains = e.notDeleted(e.ledger.entries[outcome.UID])
		}
	}
}

// CollectorIdle reports whether the engine had to remove dependents, and the collector removed none.
func (e *Engine) CollectorIdle() bool { return !e.patience.waived && e.ledger.collectorIdle() }

// Forced returns the pods that the engine took out of the API with no word from their node.
func (e *Engine) Forced() (pods []*kube.Object) {
	for _, entry := range e.ledger.sorted() {
		if entry.forced {
			pods = append(pods, entry.Object)
		}
	}
	return pods
}

func (e *Engine) notDeleted(entry *entry) *Remains {
	if entry.refusal != nil {
		return &Remains{Reason: reason.DeleteRefused, Detail: entry.refusal.Error(), NeedsOtherUser: cluster.Forbidden(entry.refusal)}
	}
	if wait := entry.Wait; wait != nil {
		return &Remains{Reason: reason.Waiting, Detail: "stays until " + wait.For.String() + " has gone, because " + wait.Why}
	}
	if owner, awaits := e.plan.Awaited(&entry.Verdict); awaits {
		return &Remains{Reason: reason.Waiting, Detail: "goes after its owner, " + owner.String()}
	}
	switch {
	case entry.Fate == plan.CascadeDeleted && (entry.Proof.Reason != reason.Collateral || len(entry.Owners) > 0):
		return &Remains{Reason: reason.NoCollector, Detail: entry.Detail + "; only the collector may take it, and has not", NeedsOtherUser: true}
	case entry.Fate == plan.CascadeDeleted:
		return &Remains{Reason: reason.Waiting, Detail: entry.Detail + ", and goes with that"}
	case entry.Proof.Is(facts.Reappeared), entry.Reason != reason.Hook && e.ledger.recreated(entry.Object):
		return &Remains{Reason: reason.Recreated, Detail: "something creates it again each time that it is deleted"}
	case e.view.Traced[entry.UID].Conflicts > 0:
		return &Remains{Reason: reason.DeleteRefused, Detail: "it kept changing under the delete"}
	}
	if earlier := e.plan.Pending(entry.Stage - 1); len(earlier) > 0 {
		return &Remains{Reason: reason.Waiting, Detail: "goes after " + CountKinds(earlier, func(v *plan.Verdict) kube.Ref { return v.Ref })}
	}
	if e.phase == PostDeleteHooks {
		return &Remains{Reason: reason.Waiting, Detail: "goes after the post-delete hooks"}
	}
	return &Remains{Reason: reason.Waiting, Detail: "the run ended before it was deleted"}
}

var causeReasons = map[Cause]reason.Reason{
	Finalizer: reason.Finalizer, NamespaceFinalizer: reason.Terminating,
	GracePeriod: reason.Terminating, Kubelet: reason.Terminating, NodeUnreachable: reason.NodeUnreachable,
	Orphaning: reason.NoCollector, Mounted: reason.Waiting, Bound: reason.Waiting, OtherObjects: reason.Waiting,
	NamespaceController: reason.Terminating, ControlPlane: reason.Terminating,
}

// stillTerminating reports one obstacle, the one that has to be cleared first, and the cures for all.
func (e *Engine) stillTerminating(ctx context.Context, account *Account, o *kube.Object) *Remains {
	since := "for " + duration.HumanDuration(max(e.view.Now.Sub(o.DeletionBegan()), time.Second))
	obstacles, _ := account.Obstacles(ctx, o) // without them, the report still says that it is terminating
	if len(obstacles) == 0 {
		return &Remains{Reason: reason.Terminating, Detail: "terminating " + since}
	}
	first := obstacles[0]
	if o.Kind == kube.Pod { // its finalizers matter only once it has stopped
		first = obstacles[len(obstacles)-1]
	}
	remains := &Remains{Reason: causeReasons[first.Cause], Detail: "terminating " + since + ": " + first.Detail, NeedsCollector: first.Cause == Orphaning}
	switch {
	case first.Cause == Finalizer:
		remains.Detail = "finalizer " + hint.Enumerate(first.Finalizers, len(first.Finalizers)) + ", " + since
	case first.Cause == OtherObjects && o.Kind == kube.Namespace:
		remains.Reason = reason.Terminating
	}
	if e.view.Now.Sub(o.DeletionTimestamp) >= plan.FinalizerGrace {
		remains.StuckFinalizers = o.ControllersFinalizers()
	}
	if remains.NeedsForce = slices.Contains([]Cause{Kubelet, NodeUnreachable}, first.Cause); remains.NeedsForce {
		remains.Detail += "; --force-pods takes it out of the API, but its containers may still run"
	}
	return remains
}
