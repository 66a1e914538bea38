package engine

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// OtherReleases follows the installed releases, less the one in hand.
type OtherReleases interface {
	// Refresh finds out which are installed, and reads the records that Want has asked for.
	Refresh(context.Context) error
	// Want asks for the records of these namespaces ("" is all), and reports whether that is new.
	Want(namespaces sets.Set[string]) bool
	// Inventories returns the releases, and the namespaces whose records have been read.
	Inventories() ([]*inventory.Inventory, sets.Set[string])
	// Complete reports whether Inventories has the releases of every namespace, whichever driver stores them.
	Complete() bool
	// Histories returns the releases that were uninstalled with --keep-history, by the namespace of their records.
	Histories() []kube.ReleaseID
	// Gaps returns the records that could not be read.
	Gaps() []cluster.Gap
}

// Observer keeps a plan up to date with a cluster. It never writes.
type Observer struct {
	client *cluster.Client
	view   *cluster.View
	task   plan.Task
	reach  Reach
	others OtherReleases
	plan   *plan.Plan

	// A dry run pretends that the releases before this one are gone, and that its delete hooks have run.
	pretendGone    sets.Set[types.UID]
	pretendCreated []*kube.Object

	onLook, onPlan func()
	lookedAt       time.Time // when the last look began
	surveyedAt     time.Time // when the last look at everything began
}

// NewObserver returns an observer that has seen nothing yet. With nil for others, it takes it that no release is installed.
func NewObserver(client *cluster.Client, task plan.Task, reach Reach, others OtherReleases) *Observer {
	view := cluster.NewView(client, reach.named, reach.whole...)
	if others == nil {
		view.RecordsRead = sets.New("")
	}
	return &Observer{client: client, view: view, task: task, reach: reach, others: others, onLook: func() {}, onPlan: func() {}}
}

// Plan returns the latest plan, or nil before the first survey.
func (o *Observer) Plan() *plan.Plan { return o.plan }

// View returns what has been seen.
func (o *Observer) View() *cluster.View { return o.view }

// Survey lists everything within reach, and plans.
func (o *Observer) Survey(ctx context.Context) error {
	scopes, err := o.withinReach(ctx)
	if err != nil {
		return err
	}
	if o.plan != nil {
		scopes = scopes.Union(o.plan.Questions.Scopes).Union(o.view.Failed)
	}
	if err := o.Look(ctx, scopes); err != nil {
		return err
	}
	o.surveyedAt = o.lookedAt
	return nil
}

func (o *Observer) withinReach(ctx context.Context) (sets.Set[kube.Scope], error) {
	if err := o.view.CheckServed(ctx); err != nil {
		return nil, err
	}
	o.correctScopes()
	if o.reach.marked && o.plan == nil {
		marked, err := o.view.FindMarked(ctx, o.task.Release.ReleaseID)
		if err != nil {
			return nil, err
		}
		o.reach = o.reach.including(marked)
	}
	scopes := o.view.Everything(o.reach.namespaces, o.reach.clusterScope)
	for ref := range o.reach.named {
		if served, ok := o.view.Types[ref.Kind]; ok && (served.Namespaced || ref.Namespace == "") {
			scopes.Insert(ref.Scope())
		}
	}
	for kind := range o.reach.everywhere {
		if _, served := o.view.Types[kind]; served {
			scopes.Insert(kube.Scope{Kind: kind})
		}
	}
	return scopes, nil
}

// resurvey is Survey after time enough for new kinds to be served, and old ones not.
func (o *Observer) resurvey(ctx context.Context) error {
	if err := o.view.Refresh(ctx); err != nil {
		return err
	}
	return o.Survey(ctx)
}

// Look lists these scopes again, and plans.
func (o *Observer) Look(ctx context.Context, scopes sets.Set[kube.Scope]) error {
	began := time.Now()
	if err := o.view.Look(ctx, scopes); err != nil {
		return err
	}
	o.onLook()
	if err := o.replan(ctx); err != nil {
		return err
	}
	o.lookedAt = began
	return nil
}

// reread reads one object again, and plans. It returns nil if there is none.
func (o *Observer) reread(ctx context.Context, ref kube.Ref) (*kube.Object, error) {
	object, err := o.view.Get(ctx, ref)
	if err != nil {
		return nil, err
	}
	return o.view.Replace(ref, object), o.replan(ctx)
}

// replan plans, and makes that the latest plan.
func (o *Observer) replan(ctx context.Context) error {
	next, err := o.answered(ctx, func(*plan.Plan) {})
	if err == nil {
		o.plan = next
		next.Remember()
		o.onPlan()
	}
	return err
}

// answered plans and calls ask, until neither has a new question.
func (o *Observer) answered(ctx context.Context, ask func(*plan.Plan)) (next *plan.Plan, err error) {
	err = o.answer(ctx, func() facts.Questions {
		next = plan.Make(o.task, o.view.World)
		ask(next)
		return next.Questions
	})
	return next, err
}

// answer reads what think asks for, and has it think again, until it has no new question.
func (o *Observer) answer(ctx context.Context, think func() facts.Questions) error {
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		o.completeWorld()
		questions := think()
		again, err := o.view.Answer(ctx, questions)
		if err == nil && o.others != nil && o.others.Want(questions.Records) {
			again, err = true, o.others.Refresh(ctx)
		}
		if err != nil || !again {
			return err
		}
	}
}

// Ask puts a question to the plan that only a report needs answered, and reads what that takes.
func Ask[T any](ctx context.Context, o *Observer, question func(*plan.Plan) T) (answer T, err error) {
	if _, err = o.answered(ctx, func(p *plan.Plan) { answer = question(p) }); err != nil {
		return *new(T), err
	}
	return answer, nil
}

// completeWorld adds what does not come from the listings.
func (o *Observer) completeWorld() {
	if o.others != nil {
		o.view.Others, o.view.RecordsRead = o.others.Inventories()
		o.view.AllRecordsListed, o.view.Histories = o.others.Complete(), o.others.Histories()
	}
	for uid := range o.pretendGone {
		o.view.Remove(uid)
	}
	for _, object := range o.pretendCreated {
		o.view.World.Put(object)
	}
}
