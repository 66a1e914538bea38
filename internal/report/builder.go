package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Builder describes one run of the engine.
type Builder struct {
	Engine  *engine.Engine
	Release kube.ReleaseID // zero in a sweep with no name
	Cluster hint.Cluster
	// Namespace is the one that doctor is pointed at.
	Namespace string
	// Command would repeat the run. It is nil for the watcher, whose hints are all kubectl's.
	Command hint.Command
	// RerunTakesFlags is true if Command can still remove kept objects after the run has ended.
	RerunTakesFlags bool
	// Gaps are those beyond the engine's own. With Strict, a clean result needs all that could not be read.
	Gaps   []cluster.Gap
	Strict bool
}

// Describe adds what the run has done, found and missed to the draft. Unless whole is set, the run stopped before it began.
func (b Builder) Describe(ctx context.Context, draft *Draft, whole bool) {
	// The gaps come first, because vetting the hints reads more than the run rests on.
	unread, blind := b.notChecked()
	unknown := b.unknownKinds()
	objects, warnings := b.objects(ctx, whole)
	draft.NotChecked, draft.Objects = append(draft.NotChecked, unread...), append(draft.Objects, objects...)
	draft.blind, draft.failsStrict = blind, b.Strict && len(unread) > 0
	for _, warning := range slices.Concat(unknown, warnings) {
		draft.Warn(warning)
	}
}

// objects lists the engine's outcomes, and warns if an object that was to be kept has gone. Unless whole is set, the
// run stopped before it began, and lists only what it did and what made it refuse.
func (b Builder) objects(ctx context.Context, whole bool) (objects []Object, warnings []string) {
	outcomes, atRisk := b.Engine.Outcomes(), b.atRisk()
	var hints map[types.UID]plan.Hint
	if whole {
		b.Engine.Explain(ctx, outcomes)
		if slices.ContainsFunc(outcomes, func(o engine.Outcome) bool { return !o.Gone && o.MayHaveHint() }) {
			hints, _ = engine.Ask(ctx, b.Engine.Observer, (*plan.Plan).Hints) // without them, no delete is offered
		}
	} else {
		outcomes = slices.DeleteFunc(outcomes, func(o engine.Outcome) bool { return !o.Gone && atRisk[o.UID] == nil })
	}
	finishing := b.finishingCommand(outcomes)
	var lost []string
	for _, outcome := range outcomes {
		o := Object{
			APIVersion: outcome.APIVersion, Kind: outcome.Kind.Kind, Namespace: outcome.Namespace, Name: outcome.Name,
			Owner: outcome.Owner, Release: b.Release.Name, ReleaseNamespace: b.Release.Namespace, Reason: outcome.Reason, Detail: outcome.Detail,
		}
		if !outcome.Placeholder() {
			o.UID, o.Created = outcome.UID, outcome.Created.UTC()
		}
		if outcome.Spec != nil && outcome.Spec.Storage != nil {
			o.Storage = outcome.Spec.Storage.Size
		}
		switch {
		case outcome.Gone && outcome.Fate == plan.Kept:
			o.Outcome, o.By, o.Detail = Removed, outcome.By, "was to be kept, as it "+outcome.Detail+", but something else deleted it"
			if slices.Contains(worthAWarning, outcome.Reason) {
				lost = append(lost, outcome.Qualified())
			}
		case outcome.Gone:
			o.Outcome, o.By, o.Detail = Removed, outcome.By, outcome.Why
		case outcome.Remains != nil:
			o.Outcome, o.Reason, o.Detail = Remaining, outcome.Remains.Reason, outcome.Remains.Detail
			o.Hint = b.hintForRemaining(outcome, finishing).String()
		case outcome.Going():
			o.Outcome = Planned
		case !whole:
			o.Outcome, o.Detail = Kept, "would go with "+atRisk[outcome.UID].String()
		default:
			o.Outcome = Kept
			b.explainKept(&o, outcome, hints[outcome.UID])
		}
		objects = append(objects, o)
	}
	if len(lost) > 0 {
		warnings = []string{fmt.Sprintf("Tidy meant to keep %s, but a hook, a controller or someone else deleted that during the run.", hint.Enumerate(lost, 5))}
	}
	return objects, warnings
}

// The loss of an object that was kept for one of these reasons may be news to its owner.
var worthAWarning = []reason.Reason{
	reason.Released, reason.KeepPolicy, reason.OtherRelease, reason.OtherDeployer, reason.Data, reason.InUse, reason.Shared,
}

// atRisk returns the object that would take each other one with it, unless the user allows that.
func (b Builder) atRisk() map[types.UID]*kube.Object {
	takers := map[types.UID]*kube.Object{}
	for _, found := range b.Engine.Plan().Collateral {
		for _, o := range slices.Concat(found.Objects, found.Dependents) {
			if !b.Engine.Task.AllowCollateral {
				takers[o.UID] = found.Container
			}
		}
	}
	for _, risk := range b.Engine.Plan().DataAtRisk {
		if risk.Storage != nil {
			takers[risk.Storage.UID] = risk.Taker
		}
	}
	return takers
}

// notChecked lists what could not be read, the needed parts first, and reports whether a clean result rests on any of
// it.
func (b Builder) notChecked() (unread []NotChecked, blind bool) {
	gaps, blind := b.Engine.Gaps()
	for _, gap := range b.Gaps {
		gaps = append(gaps, engine.Gap{Gap: gap})
	}
	for _, gap := range gaps {
		unread = append(unread, NotChecked{Resource: gap.Resource, Namespace: gap.Namespace, Error: gap.Err.Error(), Needed: gap.Needed || b.Strict})
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortFunc(unread, func(a, b NotChecked) int {
		return cmp.Or(rank[a.Needed]-rank[b.Needed], cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Namespace, b.Namespace))
	})
	return unread, blind
}
