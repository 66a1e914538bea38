package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// InUse does not keep what plain Helm or the collector would delete, except storage: a claim that is in use would only hang.
var InUse = Guard{
	Name: "InUse", Reasons: []reason.Reason{reason.InUse},
	Doc: "An object that [something which stays refers to](safety-reference.md#what-is-in-use), or whose possible users could not be read, and the owner of" +
		" such an object.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		goesAnyway := c.Proof.Is(facts.HelmDeletes | facts.OwedByCollector)
		if f.Run.AlreadyDeleted(c.Object) || (goesAnyway && (!kube.IsStorage(c.Kind) || c.Deleting())) {
			return facts.Objection{}, false
		}
		if objection, used := usersObjection(f, c); used || goesAnyway {
			return objection, used
		}
		for _, dependent := range f.TakenWith(c.Object) {
			if f.InLatestManifest(dependent) && !kube.IsStorage(dependent.Kind) {
				continue
			}
			if objection, used := usersObjection(f, Candidate{dependent, c.Proof}); used {
				return ownerOf(dependent, objection), true
			}
		}
		return facts.Objection{}, false
	},
}

func usersObjection(f *facts.Facts, c Candidate) (facts.Objection, bool) {
	users := f.Users()
	if c.Proof.Is(facts.BeyondReplicas) {
		users = users.ByReplicas()
	}
	use := users.Of(c.Object, servesRollback(f, c))
	return facts.Objection{Reason: reason.InUse, Detail: use.Detail, User: use.User}, use.Fact != kube.No
}

// servesRollback reports whether the history that is kept counts as a user. It does not of what a --delete-* flag names.
func servesRollback(f *facts.Facts, c Candidate) bool {
	if !f.Run.KeepHistory || f.Run.OnTrial || c.Proof.Is(facts.HelmDeletes|facts.MadeAtRunTime|facts.ByFlag) || c.Proof.Needs != 0 {
		return false
	}
	_, isData := f.IsData(c.Object, c.Proof, func(*kube.Object) bool { return true })
	return !isData
}
