package uninstall

import (
	"fmt"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/release"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// SkipRolledBack is for a release whose TTL label has run out, where a rollback may have brought that label back.
const SkipRolledBack SkipReason = "rolled-back"

// expired reports whether the release has outlived its TTL. If it stays though its label suggests otherwise, it also says why.
func (q *queued) expired(found release.Labelled, olderThan func(time.Duration) bool) (bool, *Skipped) {
	ttl, valid := found.TTL.Duration()
	if found.TTL.IsOn() && !valid {
		return false, q.skip(SkipBadTTL, fmt.Sprintf("its label %s is %q, which is not a duration above zero, such as 48h or 2d", track.ReleaseTTL, found.TTL))
	}
	if valid && olderThan(ttl) {
		return true, nil
	}
	label := release.TTL(found.Labels[track.ReleaseTTL])
	if shown, valid := label.Duration(); valid && olderThan(shown) {
		return false, q.skip(SkipRolledBack, fmt.Sprintf("its label %s is %s, but a rollback may have brought that back. "+
			"To let it expire, run helm tidy upgrade with --release-ttl", track.ReleaseTTL, label))
	}
	return false, nil
}
