package facts

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
)

// Options are what the user asked for, and what the run has come to since.
type Options struct {
	Cascade         metav1.DeletionPropagation // for the objects that the release lists; empty is Background
	KeepHistory     bool
	DeleteData      bool
	DeleteCRDs      bool
	DeleteNamespace bool
	DeleteWebhooks  bool
	DeleteGenerated bool
	DeleteAbandoned bool
	DeleteKeptCRDs  bool // those that the chart itself marked keep
	AllowCollateral bool

	// Disposable is for a release that verify has installed, in a namespace of its own. Nothing of it is worth
	// keeping, and whatever is in that namespace is the release's.
	Disposable bool
	// OnTrial is for verify's uninstall, which shows what plain Helm would leave. So the latest manifest goes with
	// whatever data it holds, and the history that is kept is not there for a rollback.
	OnTrial bool
	// DataByLabel lets a Namespace's label helm-tidy/delete-data stand in for DeleteData there.
	DataByLabel bool
	// ConfinedTo, if set, is the one namespace about which the release's record is believed.
	ConfinedTo string

	ForcePods        bool
	RemoveFinalizers []string

	// ListLitter makes a sweep of everything also list what no sweep without a name takes.
	ListLitter bool
	// ClaimsIn, if set, narrows that to the volumes whose claims were in this namespace.
	ClaimsIn string

	Jobs        bool
	JobSelector labels.Selector // nil picks none in particular
	MinAge      time.Duration
	// JobsInTurn, if not nil, are the only finished Jobs that this sweep takes.
	JobsInTurn sets.Set[types.UID]

	// DueHooks are the objects of the delete hooks that have yet to be created.
	DueHooks map[kube.Ref]inventory.DeletePolicy
	// PostDeleteHooksDue is true while a post-delete hook has yet to succeed.
	PostDeleteHooksDue bool
	// Closed makes a sweep finish what it has planned already, and take on nothing new.
	Closed bool
}

// With returns the options with exactly these of the flags that a mark can ask for.
func (o Options) With(flags optin.Flags) Options {
	o.DeleteGenerated, o.DeleteCRDs, o.DeleteKeptCRDs = flags.Has(optin.Generated), flags.Has(optin.CRDs), flags.Has(optin.All)
	o.DeleteData, o.DataByLabel = flags.Has(optin.Data), false
	return o
}

// Given returns those flags that are set, of the ones that a proof can need.
func (o Options) Given() (given optin.Flags) {
	add := func(set bool, flag optin.Flags) {
		if set {
			given |= flag
		}
	}
	add(o.DeleteAbandoned, optin.Abandoned)
	add(o.DeleteGenerated, optin.Generated)
	add(o.DeleteCRDs, optin.CRDs)
	add(o.DeleteData, optin.Data)
	add(o.DeleteKeptCRDs, optin.All)
	return given
}
