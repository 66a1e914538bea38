package watch

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// awaited is a watch on one object. Its methods take nil for none.
type awaited struct {
	cancel context.CancelFunc
	fired  atomic.Bool
}

func (a *awaited) changed() bool { return a != nil && a.fired.Load() }

func (a *awaited) stop() {
	if a != nil {
		a.cancel()
	}
}

const (
	// lookAgainAfter stands in for a watch that cannot be had.
	lookAgainAfter = 10 * time.Minute
	// settleTime spaces the looks at a release whose objects go one after the other.
	settleTime = 250 * time.Millisecond
)

// await reconciles the release's place when the object changes. Until then the release costs no request.
func (w *watcher) await(f *followed, o *kube.Object) *awaited {
	ctx, cancel := context.WithCancel(w.running)
	a, at := &awaited{cancel: cancel}, f.place()
	go func() {
		pause := settleTime
		if err := w.client.AwaitChange(ctx, o); err != nil && !engine.Transient(err) {
			pause = lookAgainAfter
		}
		if cluster.Sleep(ctx, pause) == nil {
			a.fired.Store(true)
			w.queue.Add(at)
		}
	}()
	return a
}
