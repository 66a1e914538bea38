package release

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

// Labelled is what the labels of a release's records say of it.
//
// A rollback changes no TTL and no protection. Helm, though, gives a rollback the labels of its target, and later
// upgrades inherit those. So the latest revision's labels are not enough, and both settings are followed through the history.
type Labelled struct {
	Listed
	TTL       TTL
	Protected bool
}

// labelled takes the decoded records, oldest first.
func labelled(records []*record) Labelled {
	release := Labelled{Listed: listed(records)}
	for i, r := range records {
		ttl := TTL(r.labels[track.ReleaseTTL])
		switch originOf(records[:i], r, track.ReleaseTTL, track.ReleaseTTLSetAt) {
		case chosen:
			release.TTL = ttl
		case uncertain:
			release.TTL = longer(release.TTL, ttl)
		case restored:
		case restoredOverUnknown:
			release.TTL = noTTL
		}

		value, set := r.labels[track.Protect]
		protect, err := strconv.ParseBool(value)
		protect = protect || err != nil // whoever wrote "yes" meant it
		switch origin := originOf(records[:i], r, track.Protect); {
		case !set: // only "false" lifts a protection, and a release that never had the label has none
		case origin == chosen:
			release.Protected = protect
		case origin == uncertain:
			release.Protected = release.Protected || protect
		case origin == restoredOverUnknown:
			release.Protected = true
		}
	}
	return release
}

// origin is how a revision came by the value of a label.
type origin int

const (
	// chosen is a value that someone gave to this revision.
	chosen origin = iota
	// uncertain is a value that may have been chosen, inherited or restored. Of it and the value in force, the one
	// that keeps the release counts.
	uncertain
	// restored is a value that a rollback copied from its target.
	restored
	// restoredOverUnknown is the same, where the revision that was in force before the rollback has been pruned.
	restoredOverUnknown
)

// originOf tells how r came by the labels with these keys. earlier are the stored revisions before it.
func originOf(earlier []*record, r *record, keys ...string) origin {
	same := func(other *record) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return other.labels[key] != r.labels[key] })
	}
	target, isRollback := r.rollbackTarget()
	followsOn := len(earlier) > 0 && earlier[len(earlier)-1].revision == r.revision-1
	pruned := len(earlier) < r.revision-1
	switch {
	case isRollback && !followsOn:
		return restoredOverUnknown
	case isRollback && slices.ContainsFunc(earlier, func(other *record) bool { return other.revision == target && same(other) }):
		return restored
	case isRollback: // it failed, its target has been pruned, or someone has labelled the record since
		return uncertain
	case len(earlier) == 0:
		return chosen
	case !followsOn, same(earlier[len(earlier)-1]):
		return uncertain
	case r.lostItsDescription() && (pruned || slices.ContainsFunc(earlier, same)): // it may have been a rollback
		return uncertain
	}
	return chosen
}

// rollbackTarget reads the description, which is Helm's only note of a rollback. That of a failed one has no target.
func (r *record) rollbackTarget() (target int, isRollback bool) {
	if r.corrupt != nil {
		return 0, false
	}
	description := r.body.Info.Description
	_, err := fmt.Sscanf(description, "Rollback to %d", &target)
	return target, err == nil || strings.HasPrefix(description, `Rollback "`)
}

// lostItsDescription reports whether the description cannot be read, or an uninstall has written over it.
func (r *record) lostItsDescription() bool {
	return r.corrupt != nil || !r.body.Info.Deleted.IsZero()
}
