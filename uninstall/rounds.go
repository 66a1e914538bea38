package uninstall

import (
	"context"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
)

// releasesAtOnce bounds memory, because each release has its own view of the cluster.
const releasesAtOnce = 20

// inRounds gives each release its turn, once those that it goes after have ended. The releases that go at the same time
// share their reads.
func inRounds(ctx context.Context, queue []*queued, turn func(context.Context, *queued)) {
	var rounds cluster.Rounds
	waiting, ended := slices.Clone(queue), make(chan *queued)
	leave := map[*queued]func(){} // of the releases that are running
	for len(waiting)+len(leave) > 0 {
		// All join before any starts, so that the first round has them all.
		var starts []func()
		waiting = slices.DeleteFunc(waiting, func(q *queued) bool {
			if len(leave) == releasesAtOnce || slices.ContainsFunc(q.after, func(earlier *queued) bool { return !earlier.ended }) {
				return false
			}
			var joined context.Context
			joined, leave[q] = rounds.Join(ctx)
			starts = append(starts, func() {
				turn(joined, q)
				ended <- q
			})
			return true
		})
		for _, start := range starts {
			go start()
		}
		q := <-ended
		q.ended = true
		leave[q]()
		delete(leave, q)
	}
}
