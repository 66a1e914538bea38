package rule

import (
	"cmp"
	"slices"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Recreated is for a database that puts its Service back, which blocks the next install. A workload, a claim or a Secret
// is more likely to be a new deployment, and too much to lose.
var Recreated = Proof{
	Name:  "Recreated",
	Doc:   "One of the release's pods [put it back](safety-reference.md#manifest-objects), as it ended, under a name from the latest manifest.",
	Gives: facts.Proof{Reason: reason.Manifest, Traits: facts.Listed | facts.Reappeared},
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		if !f.Release.Manifest[o.Ref].Latest || kube.IsWorkload(o.Kind) || kube.HoldsData(o.Kind) || kube.IsContainer(o.Kind) {
			return false
		}
		if trace := f.Run.Trace(o.UID); trace.Proof.Is(facts.Reappeared) || trace.Journaled {
			return f.WrittenByProgram(o)
		}
		began := f.Release.UninstallBegan
		appeared := f.Run.NameWasFreed(o.Ref) || (!began.IsZero() && !o.Created.Before(began.Add(-kube.ClockSlack)))
		return appeared && whilePodsEnded(f, o) && !f.LabelledForAnother(o) && f.DoubtAboutAuthor(o) == ""
	},
}

// whilePodsEnded reports whether one of the release's pods was still there when the object was created. If they ended
// unobserved, that is taken to have been within the default grace period.
func whilePodsEnded(f *facts.Facts, o *kube.Object) bool {
	release := f.Release
	switch ended := f.Run.PodsEndedAt(); {
	case f.Run.SomePodGoes():
		return release.UninstallEnded.IsZero() || o.Created.Before(release.UninstallEnded.Add(podShutdown))
	case !ended.IsZero():
		return !o.Created.After(ended)
	case release.UninstallBegan.IsZero() || !slices.ContainsFunc(f.Release.Stored(), func(d kube.Described) bool { return d.Account != "" }):
		return false
	}
	return o.Created.Before(cmp.Or(release.UninstallEnded, release.UninstallBegan).Add(podShutdown))
}

// podShutdown is Kubernetes' default grace period.
const podShutdown = 30 * time.Second
