package rule

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

func allOnly(condition Condition, proofs ...Proof) []Proof {
	for i := range proofs {
		proofs[i].Conditions = slices.Insert(slices.Clip(proofs[i].Conditions), 0, condition)
	}
	return proofs
}

// hasLead is for the proofs that say nothing of whose an object is.
var hasLead = Condition{
	Doc:   "has a [lead](safety-reference.md#leads) to the release",
	Holds: func(f *facts.Facts, o *kube.Object) bool { return f.LeadTo(o) != facts.NoLead },
}

var terminating = Condition{
	Doc:   "has been deleted already, and may be stuck",
	Holds: func(_ *facts.Facts, o *kube.Object) bool { return o.Deleting() },
}

// olderThanUninstall is for kept history. A newer claim, for example, was made by somebody else's StatefulSet.
var olderThanUninstall = Condition{
	Doc:   "is older than the uninstall",
	Holds: func(f *facts.Facts, o *kube.Object) bool { return !f.Release.UninstallBeganBefore(o) },
}

// thereWhenUninstallEnded spares, for example, the hook of a reinstall whose record the watcher has yet to see.
var thereWhenUninstallEnded = Condition{
	Doc: "was there when the uninstall ended",
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return !o.Created.After(f.Release.UninstallEnded.Add(kube.ClockSlack))
	},
}

// plannedAtStart makes --max-deletes hold, and lets a sweep of a busy cluster end.
var plannedAtStart = Condition{
	Doc:   "was in the plan when the deletes began",
	Holds: func(f *facts.Facts, o *kube.Object) bool { return !f.Run.Closed || f.Run.Traced(o.UID) },
}

var notListedNow = Condition{
	Doc:   "is in neither the deployed revision nor a later one",
	Holds: func(f *facts.Facts, o *kube.Object) bool { return !f.Release.ListedNow(o) },
}

// ranForEarlierRevision goes by time too, because a record has only the last run of a hook with generateName.
var ranForEarlierRevision = Condition{
	Doc: "is a Job or Pod that has finished, and is no newer than the deployed revision",
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		return o.Annotated(track.HelmHook) && f.Release.FromBeforeDeployed(o) && f.HasEnded(o)
	},
}
