package cluster

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestASharedReadNeverBeganBeforeItWasAskedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := batches[string, time.Time]{window: 50 * time.Millisecond}
		var reads atomic.Int32
		var callers sync.WaitGroup
		for range 100 {
			callers.Go(func() {
				asked := time.Now()
				began, err := shared.join(t.Context(), "pods", func(context.Context) (time.Time, error) {
					reads.Add(1)
					defer time.Sleep(time.Second)
					return time.Now(), nil
				})
				assert.NoError(t, err)
				assert.False(t, began.Before(asked))
			})
			time.Sleep(3 * time.Millisecond)
		}
		callers.Wait()
		assert.EqualValues(t, 6, reads.Load())
	})
}
