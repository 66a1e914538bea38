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

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

var (
	widget   = kube.Kind{Group: "example.com", Kind: "Widget"}
	unserved = kube.Kind{Group: "gone.example.com", Kind: "Relic"}
	now      = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

	namespacedKinds = []kube.Kind{
		kube.Pod, kube.Service, kube.Endpoints, kube.Secret, kube.ConfigMap, kube.ServiceAccount, kube.Claim, kube.Deployment, kube.ReplicaSet, kube.StatefulSet,
		kube.ControllerRevision, kube.Job, kube.CronJob, kube.EndpointSlice, widget, kube.Lease, kube.Ingress, kube.Role, kube.RoleBinding, kube.DaemonSet, kube.FluxHelmRelease, kube.K3sHelmChart,
	}
	clusterKinds = []kube.Kind{kube.Namespace, kube.CRD, kube.Volume, kube.ClusterRole, kube.ValidatingWebhook, kube.APIService, kube.ClusterRoleBinding, kube.CSIDriver, kube.StorageClass, kube.PriorityClass}
)

// truth is a whole cluster, of which a plan sees only what it lists and asks about.
type truth struct {
	objects      []*kube.Object
	others       []*inventory.Inventory
	hidden       sets.Set[kube.Kind] // can be neither listed nor read
	failing      bool                // the hidden kinds are not forbidden, but fail
	unreadable   sets.Set[types.UID] // have their metadata listed, and cannot be read in full
	forReport    bool                // the questions of the hints are answered too
	traced       map[types.UID]facts.Trace
	memory       *facts.Memory // of earlier plans
	recordsRead  []string      // all namespaces, if nil
	undiscovered sets.Set[string]
	gone         sets.Set[types.UID] // seen to go
}

func kindNamed(name string) kube.Kind {
	kinds := slices.Concat(namespacedKinds, clusterKinds, []kube.Kind{unserved, {Group: "fleet.cattle.io", Kind: "GitRepo"}})
	return kinds[slices.IndexFunc(kinds, func(kind kube.Kind) bool { return kind.Kind == name })]
}

// ref reads "Kind/name" or "Kind/name@namespace". The namespace is demo unless the kind has none.
func ref(text string) kube.Ref {
	text, namespace, _ := strings.Cut(text, "@")
	kind, name, _ := strings.Cut(text, "/")
	if namespace == "" && !slices.Contains(clusterKinds, kindNamed(kind)) {
		namespace = "demo"
	}
	return kube.Ref{Kind: kindNamed(kind), Namespace: namespace, Name: name}
}

type edit func(*kube.Object)

// object makes a day-old object whose UID is its text.
func object(text string, edits ...edit) *kube.Object {
	o := &kube.Object{Ref: ref(text), UID: types.UID(text), ResourceVersion: "1", Labels: labels.Set{}, Annotations: map[string]string{}, Created: now.AddDate(0, 0, -1)}
	for _, apply := range edits {
		apply(o)
	}
	return o
}

func ownedBy(owners ...string) edit {
	return func(o *kube.Object) {
		for _, owner := range owners {
			o.Owners = append(o.Owners, kube.Owner{Kind: ref(owner).Kind, Name: ref(owner).Name, UID: types.UID(owner), Controller: true})
		}
	}
}

func label(key, value string) edit { return func(o *kube.Object) { o.Labels[key] = value } }

func annotation(key, value string) edit { return func(o *kube.Object) { o.Annotations[key] = value } }

func of(name, namespace string) edit {
	return func(o *kube.Object) {
		o.Annotations[track.HelmReleaseName], o.Annotations[track.HelmReleaseNamespace] = name, namespace
	}
}

func deleted(ago time.Duration, finalizers ...string) edit {
	return func(o *kube.Object) { o.DeletionTimestamp, o.Finalizers = now.Add(-ago), finalizers }
}

func writtenBy(managers ...string) edit { return func(o *kube.Object) { o.Managers = managers } }

func orphanFinalizer(o *kube.Object) { o.Finalizers = []string{metav1.FinalizerOrphanDependents} }

var (
	ours       = of("shop", "demo")
	isHook     = annotation(track.HelmHook, "pre-install")
	argoTracks = annotation("argocd.argoproj.io/tracking-id", "app:batch/Job:demo/import")
	argoKeeps  = annotation("argocd.argoproj.io/sync-options", "Validate=false, Delete=false")
	pinned     = annotation(track.HelmResourcePolicy, "keep")
)

// release has the objects in its latest manifest.
func release(name string, listed ...string) *inventory.Inventory {
	r := &inventory.Inventory{
		ReleaseID: kube.ReleaseID{Name: name, Namespace: "demo"}, StorageNamespace: "demo", Manifest: map[kube.Ref]inventory.Listing{}, Hooks: map[kube.Ref]inventory.Hook{},
		CRDFolder: sets.New[kube.Ref](), Tracking: sets.New(kube.Tracking{Release: name}), Specs: map[kube.Ref][]*kube.Spec{},
	}
	for _, text := range listed {
		r.Manifest[ref(text)] = inventory.Listing{Latest: true}
	}
	return r
}

func resourceOf(kind kube.Kind) string {
	return strings.TrimSuffix(strings.ToLower(strings.TrimPrefix(hint.Count(2, kind.Kind), "2 "))+"."+kind.Group, ".")
}

// listed returns the world after a survey, and the UIDs of all that exists.
func (c truth) listed() (*facts.World, sets.Set[types.UID]) {
	w := facts.NewWorld()
	w.Types, w.Now, w.Began, w.Others, w.RecordsRead = map[kube.Kind]kube.Type{}, now, now, c.others, sets.New("")
	w.AllRecordsListed = c.recordsRead == nil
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
		w.Types[kind] = kube.Type{Namespaced: slices.Contains(namespacedKinds, kind), Resource: resourceOf(kind)}
		if !c.hidden.Has(kind) {
			w.Read.Insert(kube.Scope{Kind: kind})
		} else if c.failing {
			w.Failed.Insert(kube.Scope{Kind: kind}, kube.Scope{Kind: kind, Namespace: "demo"})
		}
	}
	exists := sets.New[types.UID]()
	for _, o := range c.objects {
		if exists.Insert(o.UID); !c.hidden.Has(o.Kind) {
			w.Put(o)
		}
	}
	return w, exists
}

// plan looks at the cluster as the engine does: it lists, and answers questions until there are no new ones.
func (c truth) plan(task Task) *Plan {
	w, exists := c.listed()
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
			whole := *w.Object(uid)
			whole.Spec, read = &kube.Spec{}, true
			w.Put(&whole)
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

func clone(o *kube.Object) *kube.Object {
	c := *o
	c.Owners, c.Finalizers, c.Labels = slices.Clone(o.Owners), slices.Clone(o.Finalizers), maps.Clone(o.Labels)
	return &c
}
