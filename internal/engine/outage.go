package engine

import (
	"context"
	"errors"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
)

// Transient reports whether waiting may cure the error: the API server is restarting, or has yet to serve a CRD.
func Transient(err error) bool {
	_, hookFailed := errors.AsType[*HookError](err)
	return !hookFailed && (cluster.Unreachable(err) || errors.Is(err, cluster.ErrNotServedYet))
}

const (
	firstRetry   = 100 * time.Millisecond
	longestRetry = 2 * time.Second
	// readinessWait is how long an API server gets to report ready. One that never does may work all the same.
	readinessWait = 30 * time.Second
)

// outage is the transient error that the last step met, if it met one.
type outage struct {
	err   error
	seen  time.Time
	pause time.Duration
}

func (o *outage) backOff() time.Duration {
	o.pause = min(max(2*o.pause, firstRetry), longestRetry)
	return o.pause
}

func (e *Engine) noteOutage(err error) time.Duration {
	e.outage.err, e.outage.seen = err, time.Now()
	e.notify(Waiting, "waiting for the API server: "+err.Error())
	return e.outage.backOff()
}

// awaitServer holds a run back until the API server that it had lost is ready. A server that has just
// started denies requests until it has loaded the RBAC rules, and a denial would pass for an answer.
func (e *Engine) awaitServer(ctx context.Context) time.Duration {
	if !cluster.Unreachable(e.outage.err) || time.Since(e.outage.seen) > readinessWait || e.client.Ready(ctx) {
		return 0
	}
	return e.outage.backOff()
}

// Outage returns the transient error that the run is waiting out, if there is one.
func (e *Engine) Outage() error { return e.outage.err }
