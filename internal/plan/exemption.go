package plan

// alreadyDeleted exempts an object that tidy has deleted and that is terminating: a delete cannot be taken back.
func alreadyDeleted(v view, o *Object) bool { return o.Deleting() && v.traceOf(o.UID).Sent }

// goesWithOwner exempts an object that the uninstall leaves without any owner, because the collector
// then takes it whatever a guard says, as it does after plain Helm. An example is the claim of a
// StatefulSet that has `whenDeleted: Delete`.
func goesWithOwner(v view, o *Object) bool {
	if cascadeOrphans(v, o) || v.wasOrphaned(o.UID) {
		return false
	}
	byThisRun := false
	for _, owner := range o.Owners {
		if _, found := v.locate(o, owner); !found && o.Namespace == "" {
			return false
		}
		switch {
		case v.ownerGone(o, owner):
			if needsDeleteData(v, o) {
				return false // the collector has not taken it, and tidy will not do that in its place
			}
			byThisRun = byThisRun || v.traced(owner.UID)
		case v.goes(owner.UID) && !v.shields(v.byUID(owner.UID)):
			byThisRun = true
		default:
			return false
		}
	}
	return byThisRun
}

// stuckInForeground lets a sweep count an owner as gone if it has been in foreground deletion for --min-age.
func stuckInForeground(v view, owner *Object) bool { return owner.Foreground() && oldEnough(v, owner) }
