package plan

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Task is what to plan.
type Task struct {
	Mode    *Mode
	Release *Inventory // nil for SweepAll
	Options
}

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

	ForcePods        bool
	RemoveFinalizers []string

	Jobs        bool
	JobSelector labels.Selector // nil picks none in particular
	MinAge      time.Duration

	// DueHooks are the objects of the delete hooks that have yet to be created.
	DueHooks map[Ref]DeletePolicy
	// Closed makes a sweep finish what it has planned already, and take on nothing new.
	Closed bool
}
