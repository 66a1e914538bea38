package cluster

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

func byName(name string) string { return fields.OneTermEqualSelector("metadata.name", name).String() }

// oneByName lists and then watches one object, with the two methods of a dynamic or a metadata client.
func oneByName[L runtime.Object](name string, list func(context.Context, metav1.ListOptions) (L, error), follow cache.WatchFuncWithContext) cache.ListerWatcher {
	return cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			// An empty resourceVersion: the watch cache may still have an earlier object of that name, or none.
			return list(ctx, metav1.ListOptions{FieldSelector: byName(name)})
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = byName(name)
			return follow(ctx, options)
		},
	}, listThenWatch{})
}

// listThenWatch turns off client-go's streaming lists, which old servers accept and never finish.
type listThenWatch struct{}

func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }

func vanished(store cache.Store) (bool, error) { return len(store.List()) == 0, nil }
