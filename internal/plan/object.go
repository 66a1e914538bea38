package plan

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// Ref names an object. Namespace is empty at cluster scope.
type Ref struct {
	Kind      Kind
	Namespace string
	Name      string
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
	Deadline        time.Time     // deletionTimestamp: zero, or when the grace period ends
	Grace           time.Duration // deletionGracePeriodSeconds

	// Facts from outside the metadata, each for the kinds named.
	Mounts    []string  // Pod: the claims that it mounts, once World.Mounts has its namespace
	Node      string    // Pod: where it runs, when read in full
	Set       *ClaimSet // StatefulSet
	Backends  []Ref     // webhook configuration, APIService: the Services called; a URL is the zero Ref
	Succeeded time.Time // Job: when it succeeded
}

// Deleting reports whether the object's deletion has begun.
func (o *Object) Deleting() bool { return !o.Deadline.IsZero() }

// DeletionBegan returns when the object was first deleted.
func (o *Object) DeletionBegan() time.Time { return o.Deadline.Add(-o.Grace) }

// Foreground reports whether the object waits for the collector to delete its dependents.
func (o *Object) Foreground() bool {
	return o.Deleting() && slices.Contains(o.Finalizers, metav1.FinalizerDeleteDependents)
}

// Orphaning reports whether the object waits for the collector to release its dependents.
func (o *Object) Orphaning() bool {
	return o.Deleting() && slices.Contains(o.Finalizers, metav1.FinalizerOrphanDependents)
}

// ForeignFinalizers returns the finalizers that are not the collector's.
func (o *Object) ForeignFinalizers() []string {
	return slices.DeleteFunc(slices.Clone(o.Finalizers), func(name string) bool {
		return name == metav1.FinalizerDeleteDependents || name == metav1.FinalizerOrphanDependents
	})
}

// ClaimSet is what a StatefulSet names and labels its claims by.
type ClaimSet struct {
	Templates []string
	Labels    labels.Set // the selector's matchLabels, which the controller puts on each claim
}
