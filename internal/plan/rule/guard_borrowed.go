package rule

import (
	"fmt"

	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Borrowed keeps a rollback to any stored revision working as it would have.
var Borrowed = Guard{
	Name: "Borrowed", Reasons: []reason.Reason{reason.InUse},
	Doc: "An object that a stored revision refers to, and would not create again in a rollback.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		user, revision, borrowed := f.BorrowedBy(c.Object)
		return facts.Objection{Reason: reason.InUse, Detail: fmt.Sprintf("is needed by %s of revision %d", user, revision)}, borrowed
	},
}
