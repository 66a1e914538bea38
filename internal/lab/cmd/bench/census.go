package main

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// census counts the release's objects by watching, as polling would load the server that is being timed.
type census struct {
	mu      sync.Mutex
	left    int
	changed time.Time
}

// takeCensus counts until the context ends.
func (b *bench) takeCensus(ctx context.Context, namespace string) (*census, error) {
	c := &census{}
	for _, resource := range ownersFirst {
		client := b.metadata.Resource(resource).Namespace(namespace)
		list, err := client.List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		c.add(len(list.Items))
		watcher, err := client.Watch(ctx, metav1.ListOptions{ResourceVersion: list.ResourceVersion})
		if err != nil {
			return nil, err
		}
		go func() {
			for event := range watcher.ResultChan() {
				c.add(map[watch.EventType]int{watch.Added: 1, watch.Deleted: -1}[event.Type])
			}
		}()
	}
	return c, nil
}

func (c *census) add(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if n != 0 {
		c.left, c.changed = c.left+n, time.Now()
	}
}

// emptied waits until nothing is left, and returns when that came about.
func (c *census) emptied(ctx context.Context) (at time.Time, err error) {
	err = until(ctx, "the release's objects to go", 50*time.Millisecond, func(context.Context) (bool, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		at = c.changed
		return c.left == 0, nil
	})
	return at, err
}
