package cluster

import (
	"context"
	"sync"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// ShareReads makes runs that use the client at the same time share their listings and discoveries. Each read
// waits that long for others to ask for the same. So an answer is never older than the question, as
// one from a cache would be. Call it before the client is used concurrently.
func (c *Client) ShareReads(window time.Duration) {
	c.shared = &sharedReads{
		listings:    batches[listKey, []*plan.Object]{window: window},
		discoveries: batches[struct{}, struct{}]{window: window},
	}
}

type sharedReads struct {
	listings    batches[listKey, []*plan.Object]
	discoveries batches[struct{}, struct{}]
}

type listKey struct {
	scope    plan.Scope
	selector string
	depth    Depth
}

// list gives each caller objects of its own, because a View adds to them.
func (s *sharedReads) list(ctx context.Context, key listKey, list func(context.Context) ([]*plan.Object, error)) ([]*plan.Object, error) {
	shared, err := s.listings.join(ctx, key, list)
	own := make([]*plan.Object, len(shared))
	for i, o := range shared {
		own[i] = new(*o)
	}
	return own, err
}

func (s *sharedReads) discover(ctx context.Context, discover func(context.Context) error) error {
	_, err := s.discoveries.join(ctx, struct{}{}, func(ctx context.Context) (struct{}, error) { return struct{}{}, discover(ctx) })
	return err
}

// batches gathers the callers that ask for one key within a window. singleflight will not do, because it lets a
// caller join a read that has begun.
type batches[K comparable, V any] struct {
	window    time.Duration
	mu        sync.Mutex
	gathering map[K]*batch[V]
}

type batch[V any] struct {
	done  chan struct{}
	value V
	err   error
}

func (b *batches[K, V]) join(ctx context.Context, key K, read func(context.Context) (V, error)) (none V, _ error) {
	b.mu.Lock()
	joined := b.gathering[key]
	if joined == nil {
		if joined = (&batch[V]{done: make(chan struct{})}); b.gathering == nil {
			b.gathering = map[K]*batch[V]{}
		}
		b.gathering[key] = joined
		time.AfterFunc(b.window, func() {
			b.mu.Lock()
			delete(b.gathering, key)
			b.mu.Unlock()
			joined.value, joined.err = read(context.WithoutCancel(ctx)) // the first caller may give up before the others
			close(joined.done)
		})
	}
	b.mu.Unlock()
	select {
	case <-joined.done:
		return joined.value, joined.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
