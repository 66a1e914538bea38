package uninstall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	helm "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/release"
	"github.com/helm-tidy/helm-tidy/internal/report"
)

// Scan lists what Sweep would remove, whatever its age or number, and changes nothing. With no release's name, it also
// lists as kept what a sweep by name or a prune would remove, and the Released volumes.
func Scan(ctx context.Context, target Target, options SweepOptions) *Report {
	options.DryRun, options.MinAge, options.MaxDeletes = true, 0, DefaultMaxDeletes
	draft := sweep(ctx, target, options, true)
	draft.AsScan()
	return &draft.Report
}

// listLitter adds to a scan what concerns the installed releases, and sums up. It changes no exit code, so a failure is a warning.
func (s *sweeper) listLitter(ctx context.Context, draft *report.Draft) {
	installed, err := s.listShed(ctx, draft)
	if err = errors.Join(err, s.listPending(ctx, draft)); err != nil {
		draft.Warn("Not all installed releases could be looked at: " + err.Error())
	}
	claims := sets.New[types.UID]()
	for _, o := range draft.Objects {
		if o.Kind == kube.Claim.Kind {
			claims.Insert(o.UID)
		}
	}
	draft.SumUpLitter(installed, func(o Object) bool {
		live := s.engine.View().Object(o.UID) // a volume has the same storage as its claim
		return live == nil || live.Spec == nil || live.Spec.Volume == nil || !claims.Has(live.Spec.Volume.Claim.UID)
	})
}

// listShed makes a dry run of a prune for each release that may need one, so the two cannot differ. It returns those releases.
func (s *sweeper) listShed(ctx context.Context, draft *report.Draft) (sets.Set[kube.ReleaseID], error) {
	suspects, err := engine.Ask(ctx, s.engine.Observer, (*plan.Plan).MayHaveShed)
	var queue []*queued
	for suspect := range suspects {
		if s.options.AllNamespaces || suspect.Namespace == s.Namespace {
			queue = append(queue, s.newQueued(suspect.StorageNamespace, suspect.Name))
		}
	}
	slices.SortFunc(queue, func(a, b *queued) int { return a.stored().Compare(b.stored()) })
	inRounds(ctx, queue, func(ctx context.Context, q *queued) {
		q.Progress = nil
		if q.history, q.err = q.readHistory(ctx, q.name); q.err == nil && q.whyNotPruned() == nil {
			q.draft = q.prune(ctx, PruneOptions{Common: Common{DryRun: true}})
			q.err = q.draft.Err()
		}
		q.history = nil // there may be hundreds
	})
	installed, listed := sets.New[kube.ReleaseID](), sets.New[types.UID]()
	for _, o := range draft.Objects {
		listed.Insert(o.UID)
	}
	for _, q := range queue {
		if !errors.Is(q.err, release.ErrNotFound) {
			err = errors.Join(err, q.err)
		}
		for _, o := range q.shed() {
			if installed.Insert(kube.ReleaseID{Name: o.Release, Namespace: o.ReleaseNamespace}); !listed.Has(o.UID) {
				draft.Objects = append(draft.Objects, o)
			}
		}
	}
	return installed, err
}

// shed returns what a prune would take, given its flag, without the dependents that go with that.
func (q *queued) shed() (objects []Object) {
	if q.draft == nil {
		return nil
	}
	for _, o := range q.draft.Objects {
		if o.Outcome == Planned && o.Reason != ReasonDescendant {
			o.Outcome, o.Detail, o.Hint = Kept, "is left from an earlier revision", q.pruneCommand(q.name, PruneOptions{}).String()
		}
		if o.Outcome == Kept && o.Hint != "" && o.Reason != ReasonReleased {
			objects = append(objects, o)
		}
	}
	return objects
}

// pendingFor is how long a release may be pending before a scan names it. Helm's own timeout is five minutes.
const pendingFor = time.Hour

func (s *sweeper) listPending(ctx context.Context, draft *report.Draft) error {
	releases, err := s.store.List(ctx, s.engine.Task.ClaimsIn)
	if cluster.Forbidden(err) {
		return nil // the report has that as not checked
	}
	for _, listed := range releases {
		status := helm.Status(listed.Labels["status"])
		if !status.IsPending() {
			continue
		}
		history, readErr := s.store.In(listed.Namespace).History(ctx, listed.Name)
		if readErr != nil {
			err = errors.Join(err, readErr)
		} else if since := history.LastDeployed(); s.client.Now().Sub(since) > pendingFor {
			cure := fmt.Sprintf("rollback %s %d", listed.Name, history.DeployedRevision())
			draft.Pending = append(draft.Pending, Pending{
				Name: listed.Name, Namespace: listed.Namespace, Status: status.String(), Since: since.UTC(), Hint: s.pinned().Helm(cure, listed.Namespace).String(),
			})
		}
	}
	return err
}
