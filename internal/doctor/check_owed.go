package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

const (
	owedPoll = 500 * time.Millisecond
	// backlogWaits is how many times --gc-wait a collector that is making progress is watched for.
	backlogWaits = 3
)

// checkOwed finds work that the collector does not do. Nothing records when an owner went, so an old
// object may have been owed for only a moment: the way to tell is to watch.
func (e *examination) checkOwed(ctx context.Context) {
	steps := e.owedSteps()
	if probe := e.diagnosis.Probe; probe == nil || probe.Collected {
		steps = e.watch(ctx, steps)
	}
	if ctx.Err() != nil {
		return
	}
	var dangling, foreground []*kube.Object
	for _, step := range steps {
		if e.explained.Insert(step.Object().Ref); step.Action() == plan.Free {
			foreground = append(foreground, step.Object())
		} else {
			dangling = append(dangling, step.Object())
		}
	}
	cause := "the garbage collector is down, stalled or far behind; --probe tests it"
	if probe := e.diagnosis.Probe; probe != nil && probe.Collected {
		cause = "the garbage collector passed the probe, so it has missed these, or something refuses its requests"
	} else if probe != nil {
		cause = "the garbage collector is not working"
	}
	e.findOwed(Owed, dangling, "outlived every owner", cause)
	e.findOwed(Foreground, foreground, "not come out of foreground deletion",
		"the collector has not lifted foregroundDeletion: it is not working, or a controller keeps making new dependents")
	e.warnOfLostOwners()
}

// owedSteps returns the writes of a sweep that are the collector's to send.
func (e *examination) owedSteps() []plan.Step {
	return slices.DeleteFunc(e.observer.Plan().Steps(plan.Rest), func(step plan.Step) bool {
		return !step.AwaitsCollector() || e.explained.Has(step.Object().Ref) || e.mayBeUnknownToCollector(step.Object())
	})
}

// mayBeUnknownToCollector allows for the half minute that the collector takes to learn of a new type.
func (e *examination) mayBeUnknownToCollector(o *kube.Object) bool {
	custom := kube.Custom(o.Kind) || slices.ContainsFunc(o.Owners, func(owner kube.Owner) bool { return kube.Custom(owner.Kind) })
	return custom && e.view.Now.Sub(o.Created) < e.MinAge
}

// watch returns those of the steps that are still owed once the collector has done none for --gc-wait.
func (e *examination) watch(ctx context.Context, steps []plan.Step) []plan.Step {
	started := time.Now()
	for progressed := started; len(steps) > 0 && time.Since(progressed) < e.GCWait; {
		if time.Since(started) > backlogWaits*e.GCWait && progressed != started {
			e.warn("The garbage collector is at work, but behind: it still owes %s.", hint.Count(len(steps), "object"))
			return nil
		}
		e.waiting("watching " + hint.Count(len(steps), "object") + " that the garbage collector owes")
		if cluster.Sleep(ctx, owedPoll) != nil {
			return nil
		}
		scopes, watched := sets.New[kube.Scope](), sets.New[types.UID]()
		for _, step := range steps {
			scopes.Insert(kube.Scope{Kind: step.Object().Kind, Namespace: e.reach()})
			watched.Insert(step.Object().UID)
		}
		if e.outage = e.observer.Look(ctx, scopes); e.outage != nil {
			return nil
		}
		steps = slices.DeleteFunc(e.owedSteps(), func(step plan.Step) bool { return !watched.Has(step.Object().UID) })
		if len(steps) < watched.Len() {
			progressed = time.Now()
		}
	}
	return steps
}

func (e *examination) findOwed(problem Problem, objects []*kube.Object, what, cause string) {
	if len(objects) == 0 {
		return
	}
	finding := Finding{Problem: problem, Summary: subject(objects, "has", "have") + " " + what, Cause: cause, Cure: "To do the collector's work, run:"}
	for _, o := range objects {
		finding.Objects = append(finding.Objects, identify(o.Ref, o.UID))
	}
	flags := []string{"--min-age 0s"}
	if slices.ContainsFunc(objects, func(o *kube.Object) bool {
		return kube.Custom(o.Kind) || slices.Contains([]kube.Kind{kube.Claim, kube.Volume, kube.Secret}, o.Kind)
	}) {
		finding.Cure, flags = "Some of this may hold data. To do the collector's work all the same, run:", append(flags, "--delete-data")
	}
	finding.Commands = []string{e.tidy("sweep", e.reach(), flags...)}
	e.find(finding)
}

// warnOfLostOwners is no finding, because the type may be about to come back.
func (e *examination) warnOfLostOwners() {
	kinds, names := sets.New[string](), sets.New[string]()
	for o := range e.view.Objects() {
		for _, owner := range o.Owners {
			if _, served := e.view.Types[owner.Kind]; !served && !e.view.Undiscovered.Has(owner.Kind.Group) {
				kinds.Insert(owner.Kind.String())
				names.Insert(o.Qualified())
			}
		}
	}
	if names.Len() > 0 {
		e.warn("Neither the collector nor sweep removes an object whose owner's kind is not served (%s): %s.",
			hint.Enumerate(sets.List(kinds), 3), hint.Enumerate(sets.List(names), 3))
	}
}

// subject names one object or counts several, and adds the verb that agrees.
func subject(objects []*kube.Object, singular, plural string) string {
	if len(objects) == 1 {
		return objects[0].Qualified() + " " + singular
	}
	return fmt.Sprintf("%d objects %s", len(objects), plural)
}
