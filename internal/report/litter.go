package report

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Litter sums up the objects that a scan has listed as kept for one release. The Released volumes have one with no Release.
type Litter struct {
	Release   string `json:"release,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Installed is true if the release is, and has shed the objects.
	Installed    bool  `json:"installed,omitempty"`
	Objects      int   `json:"objects"`
	StorageBytes int64 `json:"storageBytes"`
	// Command removes all of them that have a hint.
	Command string `json:"command,omitempty"`
}

// IsLitter reports whether an object of a scan with no name is summed up in one of its Litter.
func IsLitter(o Object) bool {
	return o.Outcome == Kept && (o.Release != "" || o.Reason == reason.Released)
}

// Pending is a release that Helm has been installing, upgrading or rolling back for over an hour. It cannot be upgraded meanwhile.
type Pending struct {
	Name      string    `json:"name"`
	Namespace string    `json:"namespace"`
	Status    string    `json:"status"`
	Since     time.Time `json:"since"`
	// Hint is Helm's own cure.
	Hint string `json:"hint"`
}

// Bytes returns the capacity of a claim or a volume. It is zero for any other object.
func Bytes(o Object) int64 { return kube.Storage{Size: o.Storage}.Bytes() }

// SumUpLitter fills in Litter, the most storage first. counted says whether an object's storage counts.
func (r *Draft) SumUpLitter(installed sets.Set[kube.ReleaseID], counted func(Object) bool) {
	sums := map[kube.ReleaseID]*Litter{}
	for _, o := range r.Objects {
		if !IsLitter(o) {
			continue
		}
		id := kube.ReleaseID{Name: o.Release, Namespace: o.ReleaseNamespace}
		if sums[id] == nil {
			sums[id] = &Litter{Release: id.Name, Namespace: id.Namespace, Installed: installed.Has(id)}
		}
		sum := sums[id]
		if sum.Objects++; counted(o) {
			sum.StorageBytes += Bytes(o)
		}
		if id.Name != "" {
			sum.Command = hint.Merge(sum.Command, o.Hint)
		}
	}
	for _, sum := range sums {
		r.Litter = append(r.Litter, *sum)
	}
	slices.SortFunc(r.Litter, func(a, b Litter) int {
		return cmp.Or(cmp.Compare(b.StorageBytes, a.StorageBytes), cmp.Compare(b.Objects, a.Objects), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Release, b.Release))
	})
}
