// Package report turns a run of the engine into what its report says: the objects, their hints, what could not be read,
// and the warnings. The command and the watcher both use it. The package uninstall publishes its types.
package report

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Object is what became of one object. A name that was re-created is listed once for each UID.
type Object struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Namespace  string    `json:"namespace,omitempty"`
	Name       string    `json:"name"`
	UID        types.UID `json:"uid,omitempty"` // empty for a hook that a dry run would create
	Owner      types.UID `json:"owner,omitempty"`
	Release    string    `json:"release,omitempty"`
	// ReleaseNamespace tells releases of one name apart.
	ReleaseNamespace string        `json:"releaseNamespace,omitempty"`
	Outcome          Outcome       `json:"outcome"`
	By               engine.Actor  `json:"by,omitempty"`
	Reason           reason.Reason `json:"reason"`
	Detail           string        `json:"detail,omitempty"`
	// Storage is the capacity of a claim or a volume, such as 8Gi.
	Storage string    `json:"storage,omitempty"`
	Created time.Time `json:"created,omitzero"`
	// Hint is a command that would remove the object or, if the uninstall has left it unusable, mend it.
	Hint string `json:"hint,omitempty"`
}

// Outcome is what became of an object.
type Outcome string

// The outcomes.
const (
	Removed   Outcome = "removed"
	Kept      Outcome = "kept"
	Remaining Outcome = "remaining"
	Planned   Outcome = "planned"
)

// NotChecked is a part of the cluster that could not be read.
type NotChecked struct {
	Resource  string `json:"resource"`
	Namespace string `json:"namespace,omitempty"`
	Error     string `json:"error"`
	// Needed is true when the run cannot be called clean without it.
	Needed bool `json:"needed,omitempty"`
}
