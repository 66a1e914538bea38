package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// alreadyDeleted is exempt because a delete cannot be taken back.
var alreadyDeleted = Condition{
	Doc:   "is terminating, because tidy has deleted it",
	Holds: func(f *facts.Facts, o *kube.Object) bool { return f.Run.AlreadyDeleted(o) },
}

// goesWithOwner is exempt because the collector takes it whatever a guard says, as it does after plain Helm. An example
// is the claim of a StatefulSet that has `whenDeleted: Delete`.
var goesWithOwner = Condition{Doc: "is left without any owner by the uninstall", Holds: losesItsOwners}

func losesItsOwners(f *facts.Facts, o *kube.Object) bool {
	if f.CascadeOrphans(o) || f.Run.WasOrphaned(o.UID) {
		return false
	}
	byThisRun := false
	for _, owner := range o.Owners {
		if _, found := f.Cluster.Locate(o, owner); !found && o.Namespace == "" {
			return false
		}
		switch {
		case f.OwnerGone(o, owner):
			if f.NeedsDeleteData(o) {
				return false // the collector has not taken it, and tidy will not do that in its place
			}
			byThisRun = byThisRun || f.Run.Traced(owner.UID)
		case f.Run.Goes(owner.UID) && !f.Shields(f.Cluster.ByUID(owner.UID)):
			byThisRun = true
		default:
			return false
		}
	}
	return byThisRun
}
