package rule

import (
	"fmt"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// OtherRelease keeps what is, or may be, another release's.
var OtherRelease = Guard{
	Name: "OtherRelease", Reasons: []reason.Reason{reason.OtherRelease},
	Doc: "An object whose Helm annotations name another release or namespace, or that [another release lists or may " +
		"list](safety-reference.md#other-releases-records). If two releases list an object, the one that its annotations name may delete it.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		switch basis, other := f.OtherClaim(c.Object); {
		case basis == facts.AnnotatedForOther:
			return belongsTo("belongs to %s", other)
		case basis == facts.AnnotatedForThis, expiredByThisRun(f, c):
			return facts.Objection{}, false
		case basis == facts.SameSubchart:
			return belongsTo("may be needed by %s, which has the same chart or subchart", other)
		case basis == facts.ListedByOther && !c.Proof.Is(facts.HasRun): // WouldRerun tells a manifest's Job from a hook
			return belongsTo("is also listed by %s", other)
		case len(c.Owners) > 0, c.Proof.Is(facts.OwnerGoes | facts.Unproven):
			return facts.Objection{}, false
		}
		for _, other := range f.Others.All() {
			if other.Corrupt && other.StorageNamespace == f.Release.StorageNamespace {
				return belongsTo("may be listed by %s, whose record could not be read", other.ReleaseID)
			}
		}
		return facts.Objection{}, false
	},
}

func belongsTo(format string, id kube.ReleaseID) (facts.Objection, bool) {
	return facts.Objection{Reason: reason.OtherRelease, Detail: fmt.Sprintf(format, id), Firm: true}, true
}

// expiredByThisRun reports whether this run has created the object for a hook, whose delete policy now removes it.
func expiredByThisRun(f *facts.Facts, c Candidate) bool {
	_, created := f.Run.CreatedHook(c.UID)
	return created && c.Proof.Is(facts.ByDeletePolicy)
}
