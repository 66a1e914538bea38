package watch

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

const (
	// countLasts is how long a count of the marked objects serves, unless the watcher finishes a release meanwhile. It takes a
	// listing of every kind, so it is made only when the metrics are scraped.
	countLasts = 5 * time.Minute
	// countTimeout is within Prometheus' default for a scrape.
	countTimeout = 8 * time.Second
)

var (
	leftObjects = prometheus.NewDesc("helm_tidy_left_objects", "Objects that are marked as left by a release which is not installed.", nil, nil)
	leftBytes   = prometheus.NewDesc("helm_tidy_left_bytes", "The capacity of the claims and volumes among them.", nil, nil)
)

// markedCount is the prometheus.Collector of those two gauges. A standby has none, so that a sum counts each object once.
type markedCount struct {
	watcher *watcher
	leading atomic.Bool
	stale   atomic.Bool

	mu             sync.Mutex
	countedAt      time.Time
	objects, bytes int64
}

func (m *markedCount) outdate() { m.stale.Store(true) }

func (m *markedCount) Describe(to chan<- *prometheus.Desc) {
	to <- leftObjects
	to <- leftBytes
}

func (m *markedCount) Collect(to chan<- prometheus.Metric) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.leading.Load() && (m.stale.Swap(false) || time.Since(m.countedAt) > countLasts) {
		m.count()
	}
	if !m.countedAt.IsZero() {
		to <- prometheus.MustNewConstMetric(leftObjects, prometheus.GaugeValue, float64(m.objects))
		to <- prometheus.MustNewConstMetric(leftBytes, prometheus.GaugeValue, float64(m.bytes))
	}
}

// count leaves the last figures if a built-in kind fails, and leaves out what RBAC hides.
func (m *markedCount) count() {
	w := m.watcher
	ctx, cancel := context.WithTimeout(w.running, countTimeout)
	defer cancel()
	marked, failures := w.client.ListMarked(ctx, w.Namespace, track.LeftBy)
	for scope, err := range failures {
		if !cluster.Forbidden(err) && !kube.Custom(scope.Kind) {
			m.outdate()
			return
		}
	}
	installed, left := sets.New[kube.ReleaseID](), map[types.UID]*kube.Object{}
	for _, release := range w.memory.installedWhere(func(place, *contents) bool { return true }) {
		installed.Insert(release.id)
	}
	for _, o := range marked {
		if o.Left != nil && !installed.Has(o.Left.Release) {
			left[o.UID] = o
		}
	}
	m.countedAt, m.objects, m.bytes = time.Now(), int64(len(left)), 0
	for _, o := range left {
		if o.Spec != nil && o.Spec.Storage != nil && (o.Spec.Volume == nil || left[o.Spec.Volume.Claim.UID] == nil) {
			m.bytes += o.Spec.Storage.Bytes()
		}
	}
}
