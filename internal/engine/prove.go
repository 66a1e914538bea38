package engine

import (
	"context"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// quietTime is how long after the last write a controller gets to create something again.
const quietTime = 250 * time.Millisecond

// prove ends when two looks find nothing: a survey of everything, begun after the last object was seen
// to go, and a look at the kinds involved, begun after the quiet time. If either finds something, the
// run goes back to remove it.
func (e *Engine) prove(ctx context.Context) (time.Duration, error) {
	if !e.gone(plan.Hooks) {
		e.comebacks++
		return 0, e.enter(ctx, Converging)
	}
	// The quiet time grows while something keeps coming back, which spaces the requests.
	quietAt := e.lastWrite.Add(min(quietTime<<min(max(e.comebacks-1, 0), 5), longestPause))
	untilQuiet := time.Until(quietAt)
	needsSurvey := !e.surveyedAt.After(e.lastWrite) || !e.surveyedAt.After(e.lastBusy)
	needsLook := !e.lookedAt.After(quietAt)
	switch {
	// The survey fills the quiet time, unless something keeps coming back: it costs the most requests.
	case needsSurvey && (!needsLook || e.comebacks == 0):
		cluster.Meet(ctx)
		return 0, e.resurvey(ctx)
	case needsLook && untilQuiet > 0:
		return untilQuiet, nil
	case needsLook:
		return 0, e.Look(ctx, e.involved())
	case !e.gone(plan.Containers):
		return 0, e.enter(ctx, DeletingContainers)
	}
	if err := e.MarkKept(ctx); err != nil {
		return 0, err
	}
	return 0, e.enter(ctx, DeletingStorageNamespace)
}

// LookAgain brings the plan of a run that has stopped early up to date, for its report. It returns how long
// to wait first, if the last write is too recent for its effect to show; call it again after that.
func (e *Engine) LookAgain(ctx context.Context) (time.Duration, error) {
	if wait := time.Until(e.lastWrite.Add(quietTime)); wait > 0 {
		return wait, nil
	}
	return 0, e.Look(ctx, e.involved())
}
