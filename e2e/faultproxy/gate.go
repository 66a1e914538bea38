package faultproxy

import "sync"

// Moment says on which side of a request's effect a Gate shuts.
type Moment string

// The moments.
const (
	Before Moment = "before"
	After  Moment = "after"
)

// Gate freezes a client at one request: it holds that one, and all that follow, until it is opened.
// The requests of a client that is killed meanwhile are never passed on.
type Gate struct {
	moment Moment
	match  func(*Request) bool
	opened chan struct{}

	mu      sync.Mutex
	shut    bool
	reached string
}

// NewGate returns a gate that shuts at the first request that matches. It calls match for one request at a time.
func NewGate(moment Moment, match func(*Request) bool) *Gate {
	return &Gate{moment: moment, match: match, opened: make(chan struct{})}
}

// NthWrite matches the nth request that asks for a change, counting from 1.
func NthWrite(n int) func(*Request) bool {
	return func(r *Request) bool {
		if !r.Writes() {
			return false
		}
		n--
		return n == 0
	}
}

// Rule is the gate's Rule.
func (g *Gate) Rule(r *Request) Fault {
	g.mu.Lock()
	first := !g.shut && g.match(r)
	g.shut = g.shut || first
	shut := g.shut
	g.mu.Unlock()
	if !shut {
		return None
	}
	if first {
		if g.moment == After {
			r.land()
		}
		g.mu.Lock()
		g.reached = r.String()
		g.mu.Unlock()
	}
	select {
	case <-g.opened:
		return None
	case <-r.Context().Done():
		return DropRequest
	}
}

// Reached returns the request at which the gate shut, once that is being held, and "" until then.
func (g *Gate) Reached() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.reached
}

// Open lets everything through from now on.
func (g *Gate) Open() { close(g.opened) }
