package plan

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

// ReleaseID names a release as its objects' annotations do. An empty Namespace stands for any.
type ReleaseID struct {
	Name      string
	Namespace string
}

func (id ReleaseID) String() string {
	if id.Namespace == "" {
		return fmt.Sprintf("release %q", id.Name)
	}
	return fmt.Sprintf("release %q in %s", id.Name, id.Namespace)
}

func (id ReleaseID) livesIn(namespace string) bool {
	return namespace != "" && (id.Namespace == "" || id.Namespace == namespace)
}

// Release is what a release's stored revisions say of it. With no record, it is the ID alone.
type Release struct {
	ReleaseID
	Manifest  map[Ref]Listing
	Hooks     map[Ref]Hook
	CRDs      sets.Set[Ref]      // from the chart's crds/ folder
	Tracking  sets.Set[Tracking] // the tracking labels that the manifests carry
	Instances sets.Set[string]   // the values that the manifests give the instance labels
	Written   sets.Set[Ref]      // what the release's Roles let it write, by name
	Records   sets.Set[Ref]      // the Secrets or ConfigMaps that store the revisions
	Home      string             // the namespace of the records; under Flux, not Namespace
	Corrupt   bool               // a record could not be decoded, so the release may list anything

	// SubchartsSince is when the release was installed, if its chart has subcharts.
	SubchartsSince time.Time
}

// Listing is an object as the newest revision that lists it has it.
type Listing struct {
	Latest   bool
	Keep     bool
	Selector labels.Selector // of a workload, or of a Service
	Set      *ClaimSet
}

// Hook is a stored hook object.
type Hook struct {
	Ran        bool
	Keep       bool
	PreDelete  bool // in the latest revision
	PostDelete bool // in the latest revision
	Transient  bool // Helm deletes it when it has succeeded
}

// Tracking is the post-renderer's labels on one object.
type Tracking struct {
	Release   string
	Namespace string
	Workload  string
}

// TrackingOf picks the tracking labels out of a set.
func TrackingOf(set labels.Set) Tracking {
	return Tracking{Release: set[track.Release], Namespace: set[track.ReleaseNamespace], Workload: set[track.Workload]}
}

// Present reports whether the labels name a release or a workload.
func (t Tracking) Present() bool { return t.Release != "" || t.Workload != "" }

// Lists reports whether the release's manifests, hooks or crds/ folder name the object.
func (r *Release) Lists(ref Ref) bool {
	_, listed := r.Manifest[ref]
	_, hooked := r.Hooks[ref]
	return listed || hooked || r.CRDs.Has(ref)
}

// Refs returns everything that the release lists.
func (r *Release) Refs() sets.Set[Ref] {
	return sets.KeySet(r.Manifest).Union(sets.KeySet(r.Hooks)).Union(r.CRDs)
}

// named reports whether the object's live annotations name this release and its namespace.
func (r *Release) named(o *Object) bool {
	id, _ := o.helmOwner()
	return id.Name == r.Name && r.livesIn(id.Namespace)
}

// disowned returns the other release that the object's live annotations name.
func (r *Release) disowned(o *Object) (ReleaseID, bool) {
	id, _ := o.helmOwner()
	return id, (id.Name != "" && id.Name != r.Name) || (id.Namespace != "" && !r.livesIn(id.Namespace))
}
