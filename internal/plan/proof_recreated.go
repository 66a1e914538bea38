package plan

import (
	"cmp"
	"slices"
	"time"
)

// recreated proves an object that one of the release's pods put back, as it ended, under a name from the latest manifest.
// A database does that with its Service, which blocks the next install. A workload, a claim or a Secret is more likely to
// be a new deployment, and too much to lose.
func recreated(v view, o *Object) (Proof, bool) {
	if !v.release().Manifest[o.Ref].Latest || isWorkload(o.Kind) || holdsData(o.Kind) || IsContainer(o.Kind) {
		return NoProof, false
	}
	if trace := v.traceOf(o.UID); trace.Proof == ProofRecreated || trace.Journaled {
		return ProofRecreated, writtenByProgram(v, o)
	}
	began := v.release().UninstallBegan
	appeared := v.nameWasFreed(o.Ref) || (!began.IsZero() && !o.Created.Before(began.Add(-clockSlack)))
	return ProofRecreated, appeared && whilePodsEnded(v, o) && !labelledForAnother(v, o) && doubtAboutAuthor(v, o) == ""
}

// whilePodsEnded reports whether one of the release's pods was still there when the object was created. If they ended
// unobserved, that is taken to have been within the default grace period.
func whilePodsEnded(v view, o *Object) bool {
	release := v.release()
	switch ended := v.podsEndedAt(); {
	case v.somePodGoes():
		return release.UninstallEnded.IsZero() || o.Created.Before(release.UninstallEnded.Add(podShutdown))
	case !ended.IsZero():
		return !o.Created.After(ended)
	case release.UninstallBegan.IsZero() || !slices.ContainsFunc(v.stored(), func(d described) bool { return d.Account != "" }):
		return false
	}
	return o.Created.Before(cmp.Or(release.UninstallEnded, release.UninstallBegan).Add(podShutdown))
}

// podShutdown is Kubernetes' default grace period.
const podShutdown = 30 * time.Second
