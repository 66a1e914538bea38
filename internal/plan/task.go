package plan

import (
	"time"

	"k8s.io/apimachinery/pkg/labels"
)

// Mode is the kind of run, which decides the proofs that count.
type Mode int

const (
	// Uninstall removes a release that has a record.
	Uninstall Mode = iota
	// History removes what dangles from a release that something else uninstalled.
	History
	// Sweep removes what the collector owes, with no record to go by.
	Sweep
)

// Task is what the user asked for.
type Task struct {
	Mode    Mode
	Release *Release // nil in a sweep with no name

	Orphan          bool
	KeepHistory     bool
	DeleteData      bool
	DeleteCRDs      bool
	DeleteNamespace bool
	DeleteWebhooks  bool
	AllowCollateral bool

	ForcePods        bool
	RemoveFinalizers []string

	Jobs        bool
	JobSelector labels.Selector // nil picks none in particular
	MinAge      time.Duration
	Closed      bool // follow what has been traced, and take on nothing new
}

func (t Task) proofs() []proof {
	switch t.Mode {
	case Uninstall:
		return []proof{hook, manifest, descendant, dangling, tracked, claim, requested}
	case History:
		return []proof{descendant, dangling}
	default:
		return []proof{descendant, dangling, foreground, finished, labelled}
	}
}

// guards holds all but liveOwner, which settle applies because it depends on the outcome for other objects.
func (t Task) guards() []guard {
	if t.Mode == Sweep {
		return []guard{keepPolicy, otherRelease, orphaned, wouldRerun, shared, data, inUse, tooYoung, ownsGuarded}
	}
	return []guard{otherRelease, keepPolicy, orphaned, shared, data, inUse}
}
