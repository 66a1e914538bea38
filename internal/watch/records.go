package watch

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	helm "helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

// driver is one of Helm's storage drivers, as HELM_DRIVER spells it.
type driver string

var driverKinds = map[driver]string{"secret": "Secret", "configmap": "ConfigMap"}

// place is where Helm stores the records of one release name. It is the key of the work queue.
type place struct {
	Driver          driver
	Namespace, Name string
}

// record is the metadata of a stored revision.
type record struct {
	uid, resourceVersion string
	revision             int
	status               helm.Status
	modified             time.Time
}

func newRecord(uid types.UID, resourceVersion string, set labels.Set) record {
	r := record{uid: string(uid), resourceVersion: resourceVersion, status: helm.Status(set["status"])}
	r.revision, _ = strconv.Atoi(set["version"]) // a record with no revision sorts first
	if seconds, err := strconv.ParseInt(set["modifiedAt"], 10, 64); err == nil {
		r.modified = time.Unix(seconds, 0)
	}
	return r
}

// leaving reports whether a status shows that an uninstall has begun.
func leaving(status helm.Status) bool {
	return status == helm.StatusUninstalling || status == helm.StatusUninstalled
}

// recordCache leaves out superseded revisions, which are most of the records. superseded.go covers one that is a release's latest.
func recordCache(namespace string) cache.Options {
	current, _ := labels.NewRequirement("status", selection.NotIn, []string{helm.StatusSuperseded.String()}) // its arguments are constant and valid
	options := cache.Options{
		DefaultLabelSelector: labels.SelectorFromValidatedSet(labels.Set{"owner": "helm"}).Add(*current),
		DefaultTransform:     cache.TransformStripManagedFields(),
	}
	if namespace != "" {
		options.DefaultNamespaces = map[string]cache.Config{namespace: {}}
	}
	return options
}

// records is what the watches have shown of the release records.
type records struct {
	mu      sync.Mutex
	current map[place]map[string]record // by the name of the Secret or ConfigMap
	// An uninstall can pass through its states between two reconciles, so the events leave a note of it.
	uninstalls map[place]uninstallSeen
	// unread has, for each place that has changed since its records were last read, when it first did.
	unread map[place]time.Time
	// unwatched has the places that may have only superseded records, and since when.
	unwatched map[place]time.Time
}

type uninstallSeen struct {
	uid      string // of the record
	revision int
	at       time.Time
	// underWay is true if the status was uninstalling. A record that is uninstalled may have been so for months.
	underWay bool
	// labelled is true if the record had the label helm-tidy/protect, with any value but false.
	labelled bool
}

func newRecords() *records {
	return &records{
		current: map[place]map[string]record{}, uninstalls: map[place]uninstallSeen{}, unread: map[place]time.Time{}, unwatched: map[place]time.Time{},
	}
}

// sources returns a watch of the records' metadata for each driver. The informers start with the
// manager, so that a standby is ready too, and synced reports whether they have.
func (r *records) sources(ctx context.Context, informers cache.Cache) (sources []source.TypedSource[place], synced func() bool, err error) {
	type (
		object = *metav1.PartialObjectMetadata
		queue  = workqueue.TypedRateLimitingInterface[place]
	)
	var all []cache.Informer
	for stored, kind := range driverKinds {
		example := &metav1.PartialObjectMetadata{}
		example.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind))
		informer, err := informers.GetInformer(ctx, example, cache.BlockUntilSynced(false))
		if err != nil {
			return nil, nil, err
		}
		all = append(all, informer)
		sources = append(sources, source.TypedKind(informers, example, handler.TypedFuncs[object, place]{
			CreateFunc: func(_ context.Context, e event.TypedCreateEvent[object], q queue) {
				q.Add(r.note(stored, e.Object, true))
			},
			UpdateFunc: func(_ context.Context, e event.TypedUpdateEvent[object], q queue) {
				if e.ObjectOld.Labels["name"] != e.ObjectNew.Labels["name"] {
					q.Add(r.note(stored, e.ObjectOld, false))
				}
				q.Add(r.note(stored, e.ObjectNew, true))
			},
			DeleteFunc: func(_ context.Context, e event.TypedDeleteEvent[object], q queue) {
				q.Add(r.note(stored, e.Object, false))
			},
		}))
	}
	return sources, func() bool { return !slices.ContainsFunc(all, func(i cache.Informer) bool { return !i.HasSynced() }) }, nil
}

func (r *records) note(stored driver, m *metav1.PartialObjectMetadata, exists bool) place {
	at := place{Driver: stored, Namespace: m.Namespace, Name: m.Labels["name"]}
	seen := newRecord(m.UID, m.ResourceVersion, m.Labels)

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unread[at].IsZero() {
		r.unread[at] = time.Now()
	}
	if leaving(seen.status) && r.uninstalls[at].uid != seen.uid {
		r.uninstalls[at] = uninstallSeen{
			uid: seen.uid, revision: seen.revision, at: time.Now(), underWay: seen.status == helm.StatusUninstalling,
			labelled: m.Labels[track.Protect] != "" && m.Labels[track.Protect] != "false",
		}
	}
	if delete(r.current[at], m.Name); exists {
		if r.current[at] == nil {
			r.current[at] = map[string]record{}
		}
		r.current[at][m.Name] = seen
		delete(r.unwatched, at)
	} else if len(r.current[at]) == 0 {
		delete(r.current, at)
		r.unwatched[at] = time.Now()
	}
	return at
}

// take returns the place's latest record, or nil if it has none, and the uninstall that was seen since the last call.
func (r *records) take(at place) (latest *record, seen uninstallSeen) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, candidate := range r.current[at] {
		if latest == nil || candidate.revision > latest.revision {
			latest = &candidate
		}
	}
	seen = r.uninstalls[at]
	delete(r.uninstalls, at)
	return latest, seen
}

func (r *records) markRead(at place) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.unread, at)
}

// readUpTo reports whether every change from before that time has been read.
func (r *records) readUpTo(moment time.Time) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for changed := range maps.Values(r.unread) {
		if changed.Before(moment) {
			return false
		}
	}
	return true
}
