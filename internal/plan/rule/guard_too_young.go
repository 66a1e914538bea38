package rule

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// TooYoung keeps what someone may still be working on.
var TooYoung = Guard{
	Name: "TooYoung", Reasons: []reason.Reason{reason.TooYoung}, LiftedBy: "A lower `--min-age`",
	Doc: "An object that was created, completed or deleted within `--min-age`.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		if f.OldEnough(c.Object) || f.Run.Traced(c.UID) || createdAfterOwnerDeleted(f, c.Object) {
			return facts.Objection{}, false
		}
		return facts.Objection{Reason: reason.TooYoung, Detail: fmt.Sprintf("is younger than --min-age (%s), and can go in %s", f.Run.MinAge, inMinutes(f.UntilOldEnough(c.Object)))}, true
	},
}

// createdAfterOwnerDeleted reports whether a controller made the object for an owner that was already on its way out.
func createdAfterOwnerDeleted(f *facts.Facts, o *kube.Object) bool {
	return slices.ContainsFunc(o.Owners, func(owner kube.Owner) bool {
		live := f.Cluster.ByUID(owner.UID)
		return (f.OwnerIgnored(live) && o.Created.After(live.DeletionBegan())) ||
			(f.Run.Traced(owner.UID) && !o.Created.Before(f.Run.Began.Truncate(time.Second)))
	})
}

// inMinutes rounds up, so that objects which were made together share a line in the summary.
func inMinutes(wait time.Duration) string {
	return strings.TrimSuffix((wait + time.Minute - 1).Truncate(time.Minute).String(), "0s")
}
