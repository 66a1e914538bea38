package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Untrusted exists because whoever may write a Secret may forge a record, and the rights of an unattended run must not
// become theirs.
var Untrusted = Guard{
	Name: "Untrusted", Reasons: []reason.Reason{reason.Untrusted}, LiftedBy: "`--trusted-namespaces`",
	Doc: "What is outside the namespace of a record that [the watcher](watcher.md#whose-records-it-believes) or [`uninstall " +
		"-A`](environments.md#in-every-namespace) does not trust.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		home := f.Run.ConfinedTo
		if home == "" || c.Namespace == home || c.Ref == (kube.Ref{Kind: kube.Namespace, Name: home}) {
			return facts.Objection{}, false
		}
		return facts.Objection{Reason: reason.Untrusted, Detail: "is outside " + home + ", whose records are not among --trusted-namespaces", Firm: true}, true
	},
}
