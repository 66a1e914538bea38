package plan

import (
	"cmp"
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

// mayBe reports whether another ID, whose namespace may be unknown, could mean this release.
func (id ReleaseID) mayBe(other ReleaseID) bool {
	return id.Name == other.Name && other.livesIn(id.Namespace)
}

// Inventory is what a release listed, hooked and named, in all its stored revisions. It holds no
// Secret's values. For a release that has no record, it is the ID alone.
type Inventory struct {
	ReleaseID
	Manifest        map[Ref]Listing
	Hooks           map[Ref]Hook
	GeneratedHooks  map[Ref]Hook       // hooks without a name; each Ref has the generateName in its place
	CRDFolder       sets.Set[Ref]      // what the chart's crds/ folder holds, of whatever kind
	KeptInCRDFolder sets.Set[Ref]      // those of them that have helm.sh/resource-policy
	Specs           map[Ref][]*Spec    // of the manifests' objects and the hooks, one for each revision that differs
	Tracking        sets.Set[Tracking] // the tracking labels that the manifests carry
	Instances       sets.Set[string]   // the values that the manifests give the instance labels
	Marks           sets.Set[Mark]     // the deployers' marks that the manifests carry
	Written         sets.Set[Ref]      // what the release's Roles let it write, by name
	Records         sets.Set[Ref]      // the Secrets or ConfigMaps that store the revisions
	Corrupt         bool               // a record could not be decoded, so the release may list anything

	// FleetBundle is the name of the BundleDeployment that installed it, if Fleet did.
	FleetBundle string
	// Deployer is the tool that the release's record shows to have installed it, if there is one. Flux and Fleet show in Marks.
	Deployer Deployer
	// Managers are the field managers that wrote its records, and so are the Helm that installed it.
	Managers sets.Set[string]
	// StorageNamespace holds the records. Under Flux it is not the release's Namespace.
	StorageNamespace string
	// Installed is when the first revision was stored, in whole seconds.
	Installed time.Time
	// Stamped is when the release was first deployed, and when each stored revision was.
	Stamped []time.Time
	// Charts are the names of its chart, and of the subcharts that came from a repository.
	Charts       sets.Set[string]
	HasSubcharts bool
	// SubchartCRDs is the part of CRDFolder that is from subcharts, with the charts that bring each object. It is nil
	// unless the user has given the chart.
	SubchartCRDs map[Ref][]string
	// UninstallBegan is when an earlier run began to delete the release's objects, if one did.
	UninstallBegan time.Time
	// UninstallEnded is when the watcher found that the release had no record any more, or only history.
	UninstallEnded time.Time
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
	PostDelete bool // likewise
	ListItem   bool // the hook is a List, and this is one of its items
	Runs       []Period
}

// Period is the time for which a hook ran. End is zero if that was never recorded.
type Period struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end,omitzero"`
}

// includes allows for the API server's timestamps, which drop the fraction of a second.
func (p Period) includes(created time.Time) bool {
	return !created.Before(p.Start.Truncate(time.Second)) && (p.End.IsZero() || !created.After(p.End))
}

// DeletePolicy is a hook's helm.sh/hook-delete-policy.
type DeletePolicy struct{ BeforeCreation, OnSuccess, OnFailure bool }

// Tracking is the post-renderer's labels on one object.
type Tracking struct {
	Release   string `json:"release,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Workload  string `json:"workload,omitempty"`
}

// TrackingOf picks the tracking labels out of a set.
func TrackingOf(set labels.Set) Tracking {
	return Tracking{Release: set[track.Release], Namespace: set[track.ReleaseNamespace], Workload: set[track.Workload]}
}

// Present reports whether the labels name a release or a workload.
func (t Tracking) Present() bool { return t.Release != "" || t.Workload != "" }

// Lists reports whether the release's manifests, hooks or crds/ folder name the object.
func (r *Inventory) Lists(ref Ref) bool {
	_, listed := r.Manifest[ref]
	_, hooked := r.Hooks[ref]
	return listed || hooked || r.CRDFolder.Has(ref)
}

// Refs returns everything that the release lists.
func (r *Inventory) Refs() sets.Set[Ref] {
	return sets.KeySet(r.Manifest).Union(sets.KeySet(r.Hooks)).Union(r.CRDFolder)
}

// annotatedOn reports whether the object's live annotations name this release and its namespace.
func (r *Inventory) annotatedOn(o *Object) bool {
	id, _ := o.HelmRelease()
	return id.Name == r.Name && r.livesIn(id.Namespace)
}

// annotatedForOther reports whether the object's live annotations name another release, or another namespace.
func (r *Inventory) annotatedForOther(o *Object) bool {
	id, _ := o.HelmRelease()
	return (id.Name != "" && id.Name != r.Name) || (id.Namespace != "" && !r.livesIn(id.Namespace))
}

// noOlder reports whether the object was created in the same second as the release, or later.
func (r *Inventory) noOlder(o *Object) bool {
	return !r.Installed.IsZero() && !o.Created.Before(r.Installed)
}

// described returns the stored objects with their Specs.
func (r *Inventory) described() []described {
	var all []described
	for ref, specs := range r.Specs {
		for _, spec := range specs {
			all = append(all, described{Ref: ref, Spec: spec, home: cmp.Or(ref.Namespace, r.Namespace), release: r})
		}
	}
	return all
}

// uninstallBeganBefore reports whether the object was created after an earlier run had begun to delete the release.
func (r *Inventory) uninstallBeganBefore(o *Object) bool {
	return !r.UninstallBegan.IsZero() && o.Created.After(r.UninstallBegan)
}

// hookOf returns the stored hook that has the object's name, or its generateName.
func (r *Inventory) hookOf(o *Object) (Hook, bool) {
	if hook, named := r.Hooks[o.Ref]; named {
		return hook, true
	}
	hook, generated := r.GeneratedHooks[o.generatedRef()]
	return hook, generated && o.annotated(track.HelmHook)
}
