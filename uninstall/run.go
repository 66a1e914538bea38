package uninstall

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// run is the engine that uninstall, sweep and scan share: look, plan, act, and keep the ledger.
type run struct {
	*connection
	Common
	task    plan.Task
	reach   reach
	view    *cluster.View
	others  *release.Others
	plan    *plan.Plan
	ledger  *ledger
	report  *Report
	command hint.Command
	gaps    []cluster.Gap // beyond the view's own

	// check, if set, says whether what has been seen is still the surveyed release's.
	check func(context.Context) error
	// journal, if set, stores what a rerun could not find out.
	journal func(context.Context, sets.Set[types.UID]) error

	policy     metav1.DeletionPropagation // for what the release lists
	gcWait     time.Duration
	patience   patience
	tries      map[types.UID]int // writes sent since the last look
	surveyed   bool              // nothing has been sent, and no time lost, since all was listed
	othersErr  error
	lookedAt   time.Time // when the last look began
	lastDelete time.Time
	begun      bool // the deletes have started
	spent      bool // the record is gone, so a rerun would not find the release
}

func (c *connection) newRun(task plan.Task, common Common, reach reach) *run {
	task.DeleteData, task.ForcePods, task.RemoveFinalizers = common.DeleteData, common.ForcePods, common.RemoveFinalizers
	interest := release.Interest{Namespaces: reach.namespaces, Names: sets.New[string](), Except: c.pretendReleases.Clone()}
	for ref := range reach.named {
		if ref.Namespace == "" {
			interest.Names.Insert(ref.Name)
		}
	}
	if task.Mode != plan.Sweep {
		interest.Except.Insert(task.Release.Name)
	}
	return &run{
		connection: c, Common: common, task: task, reach: reach,
		view: cluster.NewView(c.client, reach.named, reach.whole...), others: c.store.Others(interest),
		ledger: newLedger(), report: newReport(), policy: metav1.DeletePropagationBackground, tries: map[types.UID]int{},
	}
}

// survey lists everything within reach, and plans.
func (r *run) survey(ctx context.Context) error {
	scopes := r.view.Everything(r.reach.namespaces, r.reach.clusterScope)
	if r.plan != nil {
		scopes = scopes.Union(r.plan.Questions.Scopes)
	}
	err := r.look(ctx, scopes)
	r.surveyed = err == nil
	return err
}

// resurvey is survey after time enough for new kinds to be served, and old ones not.
func (r *run) resurvey(ctx context.Context) error {
	if err := r.view.Refresh(ctx); err != nil {
		return err
	}
	return r.survey(ctx)
}

func (r *run) look(ctx context.Context, scopes sets.Set[plan.Scope]) error {
	r.lookedAt = time.Now()
	r.view.Look(ctx, scopes)
	for uid := range r.pretendObjects {
		r.view.Remove(uid)
	}
	clear(r.tries)
	r.surveyed = false
	return r.replan(ctx)
}

// replan plans, and answers the plan's questions until it has no new ones.
func (r *run) replan(ctx context.Context) error {
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		r.view.Others, r.view.OthersRead = r.others.Releases, r.others.Read()
		next := plan.Make(r.task, r.view.World)
		again := r.view.Answer(ctx, next.Questions)
		for uid := range r.pretendObjects {
			r.view.Remove(uid)
		}
		if next.Questions.Releases && !r.others.Read() && r.othersErr == nil {
			r.othersErr, again = r.others.Refresh(ctx), true
		}
		if !again {
			r.plan = next
			next.Remember()
			r.ledger.record(next, r.view.World)
			return nil
		}
	}
}

func (r *run) sortedObjects(match func(plan.Ref) bool) []*plan.Object {
	var objects []*plan.Object
	for _, o := range r.view.Objects {
		if match(o.Ref) {
			objects = append(objects, o)
		}
	}
	slices.SortFunc(objects, func(a, b *plan.Object) int { return a.Compare(b.Ref) })
	return objects
}

func (r *run) blocked() bool {
	return slices.ContainsFunc(r.plan.Verdicts, func(v *plan.Verdict) bool { return v.Fate == plan.Blocked })
}
