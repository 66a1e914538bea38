package manifest

import (
	"context"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// Visit parses the documents on all processors and returns what visit makes of each, in order. Trees are many times
// the size of their text, so a result must not hold on to one. Of several errors, it returns the earliest document's.
func Visit[T any](docs iter.Seq2[Document, error], visit func(*Tree) (T, error)) ([]T, error) {
	var (
		batches []*batch[T]
		running sync.WaitGroup
		shared  progress
	)
	// A batch weighs at least its share of the processors, and a huge document runs alone.
	const capacity = 4 << 20
	room, share := semaphore.NewWeighted(capacity), capacity/runtime.GOMAXPROCS(0)
	start := func(b *batch[T]) {
		weight := int64(min(max(b.size, share), capacity))
		_ = room.Acquire(context.Background(), weight) // fails only when its context ends
		batches = append(batches, b)
		running.Go(func() {
			defer room.Release(weight)
			b.run(visit, &shared)
		})
	}

	next := &batch[T]{}
	for doc, err := range docs {
		if next.err = err; err != nil || shared.failed.Load() {
			break
		}
		next.docs = append(next.docs, doc)
		if next.size += len(doc.Text); next.size >= batchSize {
			start(next)
			next = &batch[T]{}
		}
	}
	start(next)
	running.Wait()

	count := 0
	for _, b := range batches {
		if b.err != nil {
			return nil, b.err
		}
		count += len(b.results)
	}
	results := make([]T, 0, count)
	for _, b := range batches {
		results = append(results, b.results...)
	}
	return results, nil
}

// batchSize is enough text to make the cost of starting a goroutine and growing its stack vanish.
const batchSize = 64 << 10

type batch[T any] struct {
	docs    []Document
	size    int
	results []T
	err     error
}

// progress is what the batches of one stream share.
type progress struct {
	failed    atomic.Bool
	aliasSize atomic.Int64
}

func (b *batch[T]) run(visit func(*Tree) (T, error), shared *progress) {
	b.results = make([]T, len(b.docs))
	for i, doc := range b.docs {
		tree, err := doc.Parse()
		if err == nil && shared.aliasSize.Add(int64(tree.aliasSize)) > MaxStreamAliasSize {
			err = errStreamAliasSize
		}
		if err == nil {
			b.results[i], err = visit(tree)
		}
		if err != nil {
			b.err = err
			shared.failed.Store(true)
			return
		}
	}
	b.docs = nil
}
