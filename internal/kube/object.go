package kube

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// Ref names an object. Namespace is empty at cluster scope.
type Ref struct {
	Kind      Kind   `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (r Ref) String() string { return r.Kind.Kind + "/" + r.Name }

// Qualified is String with the namespace, for a message about more than one.
func (r Ref) Qualified() string {
	if r.Namespace == "" {
		return r.String()
	}
	return r.String() + " in " + r.Namespace
}

// Compare orders references by namespace, kind and name.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Kind.Kind, other.Kind.Kind),
		cmp.Compare(r.Kind.Group, other.Kind.Group), cmp.Compare(r.Name, other.Name))
}

// Scope is the listing that holds the object.
func (r Ref) Scope() Scope { return Scope{Kind: r.Kind, Namespace: r.Namespace} }

// Owner is an owner reference.
type Owner struct {
	Kind       Kind
	Name       string
	UID        types.UID
	Controller bool
}

func (o Owner) String() string { return o.Kind.Kind + "/" + o.Name }

// Object is what the rules need to know of a live object.
type Object struct {
	Ref
	APIVersion      string
	UID             types.UID
	ResourceVersion string
	Labels          labels.Set
	Annotations     map[string]string // only those that ReadsAnnotation accepts
	Owners          []Owner
	Finalizers      []string
	Created         time.Time

	DeletionTimestamp time.Time // zero, or when the grace period ends
	GracePeriod       time.Duration

	GenerateName string
	Managers     []string // its field managers
	AnnotatedBy  string   // the field manager that wrote Helm's release annotation
	// NamesInAnnotations are the values of an ownerless object's other annotations that could be a name, or namespace/name.
	NamesInAnnotations []string
	// CallsWebhook is true of a CRD whose managed fields show a conversion webhook, or that has none to tell by.
	CallsWebhook bool

	// Left is its mark, if it has one that holds. BadMark is why the one that it has does not.
	Left    *Left
	BadMark error

	// Spec is nil unless the object has been read in full, at this Generation.
	Spec       *Spec
	Generation int64

	// Facts from outside the metadata, each for the kinds named.
	CreatedBy string    // PersistentVolumeClaim: the field manager that created it
	Mounts    []string  // Pod: the claims that it mounts, once World.Mounts has its namespace
	Node      string    // Pod: where it runs, when read in full
	Set       *ClaimSet // StatefulSet
	Backends  []Ref     // webhook configuration, APIService: the Services called; a URL is the zero Ref
	Succeeded time.Time // Job: when it succeeded
}

const placeholderPrefix = "placeholder/"

// PlaceholderUID stands in for the UID of an object that has none: an aggregated API gives it none, or
// it is a hook that a dry run would create.
func PlaceholderUID(ref Ref) types.UID {
	return types.UID(placeholderPrefix + ref.Kind.String() + "/" + ref.Namespace + "/" + ref.Name)
}

// Placeholder reports whether the object's UID is from PlaceholderUID.
func (o *Object) Placeholder() bool { return strings.HasPrefix(string(o.UID), placeholderPrefix) }

// GeneratedRef is the object's Ref with its generateName in place of its name.
func (o *Object) GeneratedRef() Ref {
	return Ref{Kind: o.Kind, Namespace: o.Namespace, Name: o.GenerateName}
}

// Deleting reports whether the object's deletion has begun.
func (o *Object) Deleting() bool { return !o.DeletionTimestamp.IsZero() }

// DeletionBegan returns when the object was first deleted.
func (o *Object) DeletionBegan() time.Time { return o.DeletionTimestamp.Add(-o.GracePeriod) }

// Foreground reports whether the object waits for the collector to delete its dependents.
func (o *Object) Foreground() bool {
	return o.Deleting() && slices.Contains(o.Finalizers, metav1.FinalizerDeleteDependents)
}

// Orphaning reports whether the object waits for the collector to release its dependents.
func (o *Object) Orphaning() bool { return o.Deleting() && o.OrphansDependents() }

// OrphansDependents reports whether the object's dependents are to outlive it. The finalizer may be set ahead of any delete.
func (o *Object) OrphansDependents() bool {
	return slices.Contains(o.Finalizers, metav1.FinalizerOrphanDependents)
}

func (o *Object) HasCollectorFinalizer() bool { return len(o.ForeignFinalizers()) < len(o.Finalizers) }

// ForeignFinalizers returns the finalizers that are not the collector's.
func (o *Object) ForeignFinalizers() []string {
	return slices.DeleteFunc(slices.Clone(o.Finalizers), func(name string) bool {
		return name == metav1.FinalizerDeleteDependents || name == metav1.FinalizerOrphanDependents
	})
}

// Kubernetes lifts these itself when what uses or fills the object is gone. Taking one off would strand that.
const (
	ClaimProtection  = "kubernetes.io/pvc-protection"
	VolumeProtection = "kubernetes.io/pv-protection"
	crdCleanup       = "customresourcecleanup.apiextensions.k8s.io"
)

// ControllersFinalizers returns the object's finalizers that are for a controller to lift, and not for the API server's bookkeeping.
func (o *Object) ControllersFinalizers() []string {
	return slices.DeleteFunc(o.ForeignFinalizers(), func(name string) bool {
		return name == ClaimProtection || name == VolumeProtection || name == crdCleanup
	})
}

// Controllers that are part of Kubernetes lift these, so no release is needed for it.
var controlPlaneFinalizers = []string{"batch.kubernetes.io/job-tracking", "kubernetes.io/pv-controller"}

// AwaitsController reports whether the object has a finalizer that is not Kubernetes' own.
func (o *Object) AwaitsController() bool {
	return len(o.Finalizers) > 0 && slices.ContainsFunc(o.ControllersFinalizers(), func(name string) bool { return !slices.Contains(controlPlaneFinalizers, name) })
}

// ClaimSet is what a StatefulSet names and labels its claims by.
type ClaimSet struct {
	Templates []string   `json:"templates,omitempty"`
	Labels    labels.Set `json:"labels,omitempty"` // the selector's matchLabels, which the controller puts on each claim
	// Disposable is true if the set has `whenDeleted: Delete`.
	Disposable bool `json:"disposable,omitempty"`
	// The set's pods have the ordinals from Start on.
	Replicas int `json:"replicas,omitempty"`
	Start    int `json:"start,omitempty"`
}

// Ordinal returns the number that ends the name of a StatefulSet's claim, if the name ends in one.
func Ordinal(claim string) (int, bool) {
	digits := claim[strings.LastIndexByte(claim, '-')+1:]
	number, err := strconv.Atoi(digits)
	return number, err == nil && strconv.Itoa(number) == digits && strings.Count(claim, "-") >= 2
}

// HasNoPodFor reports whether the claim's ordinal is beyond the set's replicas. It is not if the set is at zero, because
// that is how one is paused.
func (s ClaimSet) HasNoPodFor(claim string) bool {
	ordinal, ok := Ordinal(claim)
	return ok && s.Replicas > 0 && ordinal >= s.Start+s.Replicas
}

func (o *Object) AnnotationNames(ref Ref) bool {
	return ref != o.Ref && (slices.Contains(o.NamesInAnnotations, ref.Namespace+"/"+ref.Name) ||
		(slices.Contains(o.NamesInAnnotations, ref.Name) && (ref.Namespace == o.Namespace || ref.Namespace == "")))
}

// ServiceOf names the Service to which an Endpoints belongs.
func ServiceOf(endpoints *Object) Ref {
	return Ref{Kind: Service, Namespace: endpoints.Namespace, Name: endpoints.Name}
}

// EveryNamespaceHas reports whether Kubernetes itself puts the object into each namespace.
func EveryNamespaceHas(o *Object) bool {
	switch o.Kind {
	case ServiceAccount:
		return o.Name == "default"
	case ConfigMap:
		return o.Name == "kube-root-ca.crt"
	case Secret:
		return o.Annotations[serviceAccountName] == "default" && strings.HasPrefix(o.Name, "default-token-")
	}
	return false
}

// IsRecord reports whether Helm stores a revision in the object.
func IsRecord(o *Object) bool {
	return (o.Kind == Secret || o.Kind == ConfigMap) && o.Labels["owner"] == "helm" && strings.HasPrefix(o.Name, "sh.helm.release.")
}

func SortByRef(objects []*Object) {
	slices.SortFunc(objects, func(a, b *Object) int { return a.Compare(b.Ref) })
}

// ClockSlack is how far a time in a record, or tidy's reading of the API server's clock, may be from the stamp on an object.
const ClockSlack = 2 * time.Second
