package engine

import (
	"sync"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// pace spaces the looks: closely at first, as most waits are short, then at a few requests a second.
type pace struct {
	pause     time.Duration
	shortcuts int
}

const (
	firstPause      = 5 * time.Millisecond
	pausePerRequest = 250 * time.Millisecond
	longestPause    = 5 * time.Second
)

func newPace() *pace { return &pace{shortcuts: 20} }

func (p *pace) next(requests int) time.Duration {
	p.pause = min(max(p.pause*3/2, firstPause), time.Duration(requests+1)*pausePerRequest, longestPause)
	return p.pause
}

// progress shortens the pause again, but not for ever: a controller may be re-creating what was deleted.
func (p *pace) progress() {
	if p.shortcuts > 0 {
		p.pause = 0
		p.shortcuts--
	}
}

// patience is what is left of the collector's time. It runs down only while the collector has work that tidy could do.
type patience struct {
	budget time.Duration
	since  time.Time // zero while it does not run
	// waived is true if the collector got no time, because it could not have finished in it.
	waived bool
}

// The garbage collector's default limits: deletes a second, and how many it may send at once.
const (
	collectorRate  = 20
	collectorBurst = 30
)

// Backlog is what several runs have left for the garbage collector, which works through all of it at one rate. The zero
// value is ready for use.
type Backlog struct {
	mu    sync.Mutex
	byRun map[*Engine]int
}

func (b *Backlog) set(run *Engine, count int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byRun == nil {
		b.byRun = map[*Engine]int{}
	}
	if b.byRun[run] = count; count == 0 {
		delete(b.byRun, run)
	}
}

func (b *Backlog) total() (total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, count := range b.byRun {
		total += count
	}
	return total
}

func (e *Engine) reportBacklog() {
	count := 0
	for _, v := range e.plan.Verdicts {
		if v.Fate == plan.Goes && len(v.Owners) > 0 && !v.Deleting() && v.Wait == nil {
			count++
		}
	}
	e.Backlog.set(e, count)
}

// weighBacklog gives up waiting for the collector if it has more to do than it could in the time that it has left.
func (e *Engine) weighBacklog() {
	e.reportBacklog()
	if left := e.patience.left(); left > 0 && float64(e.Backlog.total()) > collectorBurst+collectorRate*left.Seconds() {
		e.patience = patience{waived: true}
	}
}

func (p *patience) left() time.Duration {
	if p.since.IsZero() {
		return p.budget
	}
	return p.budget - time.Since(p.since)
}

func (p *patience) run(running bool) {
	if p.budget, p.since = p.left(), (time.Time{}); running {
		p.since = time.Now()
	}
}
