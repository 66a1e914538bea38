package engine

import "time"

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
