package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// UnreadRecords is also what has the other releases' records read. That takes those of the object's namespace or, for a
// cluster-scoped object, of all namespaces.
var UnreadRecords = Guard{
	Name: "UnreadRecords", Reasons: []reason.Reason{reason.OtherRelease},
	Doc: "What another release could list without a sign on the object, such as a hook, while [the records could not be " +
		"read](safety-reference.md#other-releases-records).",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		if !recordsMatter(f, c) {
			return facts.Objection{}, false
		}
		namespace, where := c.Namespace, "in "+c.Namespace
		if c.Kind == kube.Namespace {
			namespace, where = c.Name, "in "+c.Name
		} else if namespace == "" {
			where = "in other namespaces"
		}
		if f.Others.Read(namespace) || !c.Proof.Is(facts.RestsOnRecords) {
			return facts.Objection{}, false
		}
		return facts.Objection{Reason: reason.OtherRelease, Detail: "may be another release's: the records " + where + " could not be read"}, true
	},
}

// recordsMatter saves reading them where they could change nothing.
func recordsMatter(f *facts.Facts, c Candidate) bool {
	_, created := f.Run.CreatedHook(c.UID)
	madeByController := c.Proof.Is(facts.OwnerGoes) && !c.Annotated(track.HelmHook) && !f.HasHelmAsManager(c.Object)
	heldByOwnPod := c.Proof.Is(facts.MadeAtRunTime) && !c.Proof.Is(facts.RestsOnRecords)
	staysAnyway := (c.Proof.Is(facts.MadeBySet) && !f.DeletesData(c.Namespace)) ||
		(c.Kind == kube.Namespace && c.Proof.Is(facts.ByFlag) && !f.Run.DeleteNamespace)
	return !created && !madeByController && !heldByOwnPod && !staysAnyway && !f.Release.AnnotatedOn(c.Object)
}
