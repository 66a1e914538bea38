// Package inventory holds what a release listed in all its stored revisions, and the format in which the watcher stores that.
package inventory

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Inventory is what a release listed, hooked and named, in all its stored revisions. It holds no
// Secret's values. For a release that has no record, it is the ID alone.
type Inventory struct {
	kube.ReleaseID
	Manifest        map[kube.Ref]Listing
	Hooks           map[kube.Ref]Hook
	GeneratedHooks  map[kube.Ref]Hook         // hooks without a name; each Ref has the generateName in its place
	CRDFolder       sets.Set[kube.Ref]        // what the chart's crds/ folder holds, of whatever kind
	KeptInCRDFolder sets.Set[kube.Ref]        // those of them that have helm.sh/resource-policy
	Specs           map[kube.Ref][]*kube.Spec // of the manifests' objects and the hooks, one for each revision that differs
	Tracking        sets.Set[kube.Tracking]   // the tracking labels that the manifests carry
	Instances       sets.Set[string]          // the values that the manifests give the instance labels
	Marks           sets.Set[kube.Mark]       // the deployers' marks that the manifests carry
	Written         sets.Set[kube.Ref]        // what the release's Roles let it write, by name
	Records         sets.Set[kube.Ref]        // the Secrets or ConfigMaps that store the revisions
	Corrupt         bool                      // a record could not be decoded, so the release may list anything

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
	SubchartCRDs map[kube.Ref][]string
	// Revision is the number of the latest.
	Revision int
	// Revisions has each stored revision by itself, oldest first. It is nil but for a prune.
	Revisions []Revision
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
	Set      *kube.ClaimSet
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

// Includes allows for the API server's timestamps, which drop the fraction of a second.
func (p Period) Includes(created time.Time) bool {
	return !created.Before(p.Start.Truncate(time.Second)) && (p.End.IsZero() || !created.After(p.End))
}

// DeletePolicy is a hook's helm.sh/hook-delete-policy.
type DeletePolicy struct{ BeforeCreation, OnSuccess, OnFailure bool }

// Lists reports whether the release's manifests, hooks or crds/ folder name the object.
func (r *Inventory) Lists(ref kube.Ref) bool {
	_, listed := r.Manifest[ref]
	_, hooked := r.Hooks[ref]
	return listed || hooked || r.CRDFolder.Has(ref)
}

// Refs returns everything that the release lists.
func (r *Inventory) Refs() sets.Set[kube.Ref] {
	return sets.KeySet(r.Manifest).Union(sets.KeySet(r.Hooks)).Union(r.CRDFolder)
}

// Described returns the stored objects with their Specs.
func (r *Inventory) Described() []kube.Described {
	var all []kube.Described
	for ref, specs := range r.Specs {
		for _, spec := range specs {
			all = append(all, kube.Described{Ref: ref, Spec: spec, Home: cmp.Or(ref.Namespace, r.Namespace), Release: r.ReleaseID})
		}
	}
	return all
}

// Accounts returns the ServiceAccounts that the release lists, and those that its pods run as.
func (r *Inventory) Accounts() []kube.Ref {
	accounts := sets.New[kube.Ref]()
	for _, d := range r.Described() {
		if d.Kind == kube.ServiceAccount {
			accounts.Insert(d.Ref)
		} else if d.Account != "" {
			accounts.Insert(d.RunsAs())
		}
	}
	return accounts.UnsortedList()
}

// Revision is what one stored revision lists.
type Revision struct {
	*Inventory
	// Current is true of the deployed revision and of all later ones. After a failed upgrade, objects of each may be running.
	Current  bool
	Deployed time.Time
}
