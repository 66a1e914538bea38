package plan

import (
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

var (
	widget   = Kind{Group: "example.com", Kind: "Widget"}
	unserved = Kind{Group: "gone.example.com", Kind: "Relic"}
	now      = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

	namespacedKinds = []Kind{
		Pod, Service, Endpoints, Secret, ConfigMap, ServiceAccount, Claim, Deployment, ReplicaSet, StatefulSet,
		ControllerRevision, Job, CronJob, EndpointSlice, widget, Lease, Ingress, Role, RoleBinding, DaemonSet, FluxHelmRelease, K3sHelmChart,
	}
	clusterKinds = []Kind{Namespace, CRD, Volume, ClusterRole, ValidatingWebhook, APIService, ClusterRoleBinding, CSIDriver, StorageClass, PriorityClass}
)

// truth is a whole cluster, of which a plan sees only what it lists and asks about.
type truth struct {
	objects      []*Object
	others       []*Inventory
	hidden       sets.Set[Kind]      // can be neither listed nor read
	failing      bool                // the hidden kinds are not forbidden, but fail
	unreadable   sets.Set[types.UID] // have their metadata listed, and cannot be read in full
	forReport    bool                // the questions of the hints are answered too
	traced       map[types.UID]Trace
	memory       *Memory  // of earlier plans
	recordsRead  []string // all namespaces, if nil
	undiscovered sets.Set[string]
	gone         sets.Set[types.UID] // seen to go
}

func kindNamed(name string) Kind {
	kinds := slices.Concat(namespacedKinds, clusterKinds, []Kind{unserved, fleetGitRepo})
	return kinds[slices.IndexFunc(kinds, func(kind Kind) bool { return kind.Kind == name })]
}

// ref reads "Kind/name" or "Kind/name@namespace". The namespace is demo unless the kind has none.
func ref(text string) Ref {
	text, namespace, _ := strings.Cut(text, "@")
	kind, name, _ := strings.Cut(text, "/")
	if namespace == "" && !slices.Contains(clusterKinds, kindNamed(kind)) {
		namespace = "demo"
	}
	return Ref{Kind: kindNamed(kind), Namespace: namespace, Name: name}
}

type edit func(*Object)

// object makes a day-old object whose UID is its text.
func object(text string, edits ...edit) *Object {
	o := &Object{Ref: ref(text), UID: types.UID(text), Labels: labels.Set{}, Annotations: map[string]string{}, Created: now.AddDate(0, 0, -1)}
	for _, apply := range edits {
		apply(o)
	}
	return o
}

func ownedBy(owners ...string) edit {
	return func(o *Object) {
		for _, owner := range owners {
			o.Owners = append(o.Owners, Owner{Kind: ref(owner).Kind, Name: ref(owner).Name, UID: types.UID(owner), Controller: true})
		}
	}
}

func label(key, value string) edit      { return func(o *Object) { o.Labels[key] = value } }
func annotation(key, value string) edit { return func(o *Object) { o.Annotations[key] = value } }

func of(name, namespace string) edit {
	return func(o *Object) {
		o.Annotations[track.HelmReleaseName], o.Annotations[track.HelmReleaseNamespace] = name, namespace
	}
}

func deleted(ago time.Duration, finalizers ...string) edit {
	return func(o *Object) { o.DeletionTimestamp, o.Finalizers = now.Add(-ago), finalizers }
}

func writtenBy(managers ...string) edit { return func(o *Object) { o.Managers = managers } }

func orphanFinalizer(o *Object) { o.Finalizers = []string{metav1.FinalizerOrphanDependents} }

var (
	ours       = of("shop", "demo")
	isHook     = annotation(track.HelmHook, "pre-install")
	argoTracks = annotation("argocd.argoproj.io/tracking-id", "app:batch/Job:demo/import")
	argoKeeps  = annotation("argocd.argoproj.io/sync-options", "Validate=false, Delete=false")
	pinned     = annotation(track.HelmResourcePolicy, "keep")
)

// release has the objects in its latest manifest.
func release(name string, listed ...string) *Inventory {
	r := &Inventory{
		ReleaseID: ReleaseID{Name: name, Namespace: "demo"}, StorageNamespace: "demo", Manifest: map[Ref]Listing{}, Hooks: map[Ref]Hook{},
		CRDFolder: sets.New[Ref](), Tracking: sets.New(Tracking{Release: name}), Specs: map[Ref][]*Spec{},
	}
	for _, text := range listed {
		r.Manifest[ref(text)] = Listing{Latest: true}
	}
	return r
}

func resourceOf(kind Kind) string {
	return strings.TrimSuffix(strings.ToLower(strings.TrimPrefix(Count(2, kind.Kind), "2 "))+"."+kind.Group, ".")
}

// plan looks at the cluster as the engine does: it lists, and answers questions until there are no new ones.
func (c truth) plan(task Task) *Plan {
	w := NewWorld()
	w.Types, w.Now, w.Began, w.Others, w.RecordsRead = map[Kind]Type{}, now, now, c.others, sets.New("")
	w.AllRecordsRead = c.recordsRead == nil
	w.Gone, w.Undiscovered = w.Gone.Union(c.gone), c.undiscovered
	if c.recordsRead != nil {
		w.RecordsRead = sets.New(c.recordsRead...)
	}
	if c.memory != nil {
		w.Memory = *c.memory
	}
	if c.traced != nil {
		w.Traced = c.traced
	}
	for _, kind := range slices.Concat(namespacedKinds, clusterKinds) {
		w.Types[kind] = Type{Namespaced: slices.Contains(namespacedKinds, kind), Resource: resourceOf(kind)}
		if !c.hidden.Has(kind) {
			w.Read.Insert(Scope{Kind: kind})
		} else if c.failing {
			w.Failed.Insert(Scope{Kind: kind}, Scope{Kind: kind, Namespace: "demo"})
		}
	}
	exists := sets.New[types.UID]()
	for _, o := range c.objects {
		if exists.Insert(o.UID); !c.hidden.Has(o.Kind) {
			w.Objects[o.UID] = o
		}
	}
	for {
		p, missing, read := Make(task, w), w.Missing.Len(), false
		if c.forReport {
			p.Hints()
		}
		for owner := range p.Questions.Owners {
			if !c.hidden.Has(owner.Kind) && !exists.Has(owner.UID) {
				w.Missing.Insert(owner)
			}
		}
		for uid := range p.Questions.Specs.Difference(c.unreadable) {
			whole := *w.Objects[uid]
			whole.Spec, read = &Spec{}, true
			w.Objects[uid] = &whole
		}
		if w.Missing.Len() == missing && !read {
			return p
		}
	}
}

var fateNames = map[Fate]string{Kept: "kept", Goes: "goes", CascadeDeleted: "taken", Blocked: "blocked"}

// fates gives "goes: manifest" and the like, by UID.
func fates(p *Plan) map[string]string {
	all := map[string]string{}
	for _, v := range p.Verdicts {
		all[string(v.UID)] = fateNames[v.Fate] + ": " + string(v.Reason)
	}
	return all
}

func withFate(p *Plan, fates ...Fate) sets.Set[types.UID] {
	uids := sets.New[types.UID]()
	for _, v := range p.Verdicts {
		if slices.Contains(fates, v.Fate) {
			uids.Insert(v.UID)
		}
	}
	return uids
}

func clone(o *Object) *Object {
	c := *o
	c.Owners, c.Finalizers, c.Labels = slices.Clone(o.Owners), slices.Clone(o.Finalizers), maps.Clone(o.Labels)
	return &c
}
