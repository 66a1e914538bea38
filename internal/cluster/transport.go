package cluster

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/flowcontrol"
)

// patientTransport repeats what client-go would not: a 429 or 5xx without Retry-After, and a
// write whose reply was lost.
// Every write but a POST carries a precondition, and so is safe to send twice.
type patientTransport struct {
	next  http.RoundTripper
	clock *clock
}

func (t *patientTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	backoff := wait.Backoff{Duration: 20 * time.Millisecond, Factor: 3, Jitter: 0.5, Steps: 3}
	for {
		response, err := t.next.RoundTrip(request)
		if err == nil {
			t.clock.observe(response)
		}
		if backoff.Steps == 0 || !transient(request, response, err) {
			return response, err
		}
		again, ok := rewind(request)
		if !ok {
			return response, err
		}
		if err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			_ = response.Body.Close()
		}
		if err := Sleep(request.Context(), backoff.Step()); err != nil {
			return nil, err
		}
		request = again
	}
}

func (t *patientTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

func transient(request *http.Request, response *http.Response, err error) bool {
	repeatable := request.Method != http.MethodPost
	if err != nil {
		return repeatable && request.Context().Err() == nil && !utilnet.IsTimeout(err) && !untrusted(err)
	}
	if response.Header.Get("Retry-After") != "" {
		return false
	}
	return response.StatusCode == http.StatusTooManyRequests || (repeatable && response.StatusCode >= http.StatusInternalServerError)
}

func rewind(request *http.Request) (*http.Request, bool) {
	again := request.Clone(request.Context())
	if request.Body == nil || request.Body == http.NoBody {
		return again, true
	}
	if request.GetBody == nil {
		return nil, false
	}
	var err error
	again.Body, err = request.GetBody()
	return again, err == nil
}

// boundedTransport keeps the bound on requests in flight when several runs share the client. A request counts
// until its reply begins, so a watch does not hold a slot.
type boundedTransport struct {
	next  http.RoundTripper
	slots chan struct{}
}

func (t boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
		return t.next.RoundTrip(request)
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
}

func (t boundedTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

// readOnlyTransport stands under this package's own clients, whose types have methods that write.
type readOnlyTransport struct{ next http.RoundTripper }

func (t readOnlyTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return nil, errors.New("a reader tried to send a " + request.Method)
	}
	return t.next.RoundTrip(request)
}

func (t readOnlyTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

// patientLimiter does not give up early on a turn that would come after the deadline. That error would
// pass for an unreadable type, and the run would carry on with a partial view.
type patientLimiter struct{ flowcontrol.RateLimiter }

func (l patientLimiter) Wait(ctx context.Context) error {
	err := l.RateLimiter.Wait(ctx)
	if _, bounded := ctx.Deadline(); err != nil && bounded {
		<-ctx.Done()
		return ctx.Err()
	}
	return err
}

// Sleep waits for the duration, or returns the context's error.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Interrupted reports whether the error is the context's.
func Interrupted(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// clock follows the API server's Date headers, so that a skewed local clock cannot make an object look old.
type clock struct{ skew atomic.Int64 }

func (c *clock) observe(response *http.Response) {
	date, err := http.ParseTime(response.Header.Get("Date"))
	if err != nil {
		return
	}
	// The header has whole seconds and took time to arrive, so a small lag is no skew.
	skew := time.Until(date)
	if skew <= 0 && skew > -2*time.Second {
		skew = 0
	}
	c.skew.Store(int64(skew))
}

func (c *clock) now() time.Time { return time.Now().Add(time.Duration(c.skew.Load())) }
