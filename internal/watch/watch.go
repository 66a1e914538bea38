// Package watch is a controller that finishes the uninstalls which other programs begin. It never begins
// one, runs no hook, and writes no release record.
//
// While a release is installed, the controller keeps an inventory of it (follow.go). Once its record has
// gone, it waits until nothing suggests that the release is alive (await.go), and then drives the same
// engine as the command line, with the planner's mode Finish (finish.go). state.go has the states in between.
package watch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
)

// workers mostly wait for the API server.
const workers = 50

// watcher is the reconciler. It handles one place at a time for each release name, so only memory and records need locks.
type watcher struct {
	Options
	client  *cluster.Client
	records *records
	memory  *memory
	store   inventoryStore
	metrics *metrics
	marked  *markedCount
	// rounds has the releases that are being judged or finished.
	rounds cluster.Rounds
	// decoding bounds how many releases' whole records are in memory at once.
	decoding chan struct{}

	// These are set when the controller starts, which is after it has become the leader.
	running context.Context
	queue   workqueue.TypedRateLimitingInterface[place]
}

// Run watches until the context ends, and then returns nil.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	if err := options.validate(); err != nil {
		return err
	}
	libraries := logr.FromSlogHandler(libraryHandler{options.Log.Handler()})
	runtimelog.SetLogger(libraries)
	klog.SetLogger(libraries)

	client, err := cluster.Connect(ctx, config)
	if err != nil {
		return err
	}
	if err := checkAccess(ctx, client, options); err != nil {
		return err
	}
	store, err := newInventoryStore(client, options.StateNamespace)
	if err != nil {
		return err
	}
	w := &watcher{
		Options: options, client: client, records: newRecords(), memory: newMemory(), decoding: make(chan struct{}, 2),
		store: store,
	}
	w.marked = &markedCount{watcher: w}
	w.metrics = newMetrics(w.memory, w.marked)
	mgr, err := w.newManager(ctx, config)
	if err != nil {
		return err
	}
	if err := mgr.Start(ctx); err != nil && ctx.Err() == nil {
		return err
	}
	options.Log.Info("Stopped")
	return nil
}

func (w *watcher) newManager(ctx context.Context, config *rest.Config) (manager.Manager, error) {
	metricsAddress := w.MetricsAddress
	if metricsAddress == "" {
		metricsAddress = "0" // which controller-runtime takes for none. For an empty one it would open port 8080.
	}
	mgr, err := manager.New(config, manager.Options{
		Cache:   recordCache(w.Namespace),
		Metrics: metricsserver.Options{BindAddress: metricsAddress}, HealthProbeBindAddress: w.HealthAddress,
		LeaderElection: w.LeaderElect, LeaderElectionNamespace: w.StateNamespace, LeaderElectionID: w.leaseName(), LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return nil, err
	}
	releases, err := controller.NewTyped("releases", mgr, controller.TypedOptions[place]{
		Reconciler: w, MaxConcurrentReconciles: workers,
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[place](firstRetry, time.Minute),
	})
	if err != nil {
		return nil, err
	}
	sources, synced, err := w.records.sources(ctx, mgr.GetCache())
	if err != nil {
		return nil, err
	}
	errs := []error{
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("records", func(*http.Request) error {
			if !synced() {
				return errors.New("the release records have not been listed yet")
			}
			return nil
		}),
	}
	for _, s := range append(sources, source.TypedFunc[place](w.start)) {
		errs = append(errs, releases.Watch(s))
	}
	return mgr, errors.Join(errs...)
}

// start loads the stored inventories. The controller calls it before its first reconcile.
func (w *watcher) start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[place]) error {
	w.running, w.queue = ctx, queue
	stored, err := w.store.load(ctx, w.Namespace)
	if err != nil {
		return fmt.Errorf("reading the inventories in %s: %w", w.StateNamespace, err)
	}
	if err := w.queueSuperseded(ctx); err != nil {
		return err
	}
	for _, found := range stored {
		if found.err != nil {
			w.reportUnusable(ctx, found.name, found.err)
			continue
		}
		w.memory.put(&followed{entry: found.entry, storage: upToDate})
		queue.Add(found.entry.place())
	}
	w.marked.leading.Store(true)
	w.Log.Info("Watching", slog.String("records", w.scope()), slog.Int("storedInventories", len(stored)),
		slog.String("grace", w.Grace.String()), slog.Bool("dryRun", w.DryRun))
	return nil
}
